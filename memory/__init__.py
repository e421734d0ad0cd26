from accounts.base import moved

moved.install()
