from typing import Any, ClassVar

from allauth.account.models import EmailAddress
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.models import PermissionsMixin
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(email=(username or "").lower())

    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save(using=self._db)
        return user

    def for_email(self, email: str) -> "User":
        """Someone who is named before they have signed in gets an account with no password."""
        user = self.filter(email=email).first() or self.create_user(email)
        user.drop_unproven_password()
        return user

    def create_superuser(self, email: str, password: str | None = None) -> "User":
        return self.create_user(email, password, is_staff=True, is_superuser=True)


class User(AbstractBaseUser, PermissionsMixin):  # type: ignore[django-manager-missing]
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=150, blank=True)
    is_active = models.BooleanField(default=True)
    is_staff = models.BooleanField(default=False, help_text="An operator of the service.")
    date_joined = models.DateTimeField(default=timezone.now)

    objects: ClassVar[UserManager] = UserManager()

    USERNAME_FIELD = "email"
    EMAIL_FIELD = "email"

    class Meta:
        constraints = [models.UniqueConstraint(Lower("email"), name="user_email_any_case")]

    def drop_unproven_password(self) -> None:
        """Anyone can sign up with an address. Unverified, they must not get what it is given."""
        claims = EmailAddress.objects.filter(user=self)
        if claims.exists() and not claims.filter(verified=True).exists():
            self.set_unusable_password()
            self.save(update_fields=["password"])

    def vouch_for_address(self) -> None:
        """On the word of the operator, or of a sign-on provider that the operator chose."""
        self.drop_unproven_password()
        address, _ = EmailAddress.objects.get_or_create(user=self, email=self.email)
        address.set_verified()
        address.set_as_primary(conditional=True)

    def verified_addresses(self) -> list[str]:
        others = EmailAddress.objects.filter(user=self, verified=True)
        return [self.email, *others.values_list("email", flat=True)]
