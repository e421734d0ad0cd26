from django.core.mail import EmailMessage
from django.core.mail.backends.console import EmailBackend


class PrintedMail(EmailBackend):
    """Mail as a person would read it. Django's own prints it encoded, which breaks long links."""

    def write_message(self, message: EmailMessage) -> None:
        text = f"Mail to {', '.join(message.to)}: {message.subject}\n\n{message.body}"
        shown = "".join(letter for letter in text if letter.isprintable() or letter == "\n")
        self.stream.write(f"\n{'-' * 72}\n{shown.strip()}\n{'-' * 72}\n")
