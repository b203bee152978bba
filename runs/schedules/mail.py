"""These functions mail a notice, with the run's files, through the operator's mail server."""

import asyncio
import smtplib
from contextlib import closing, suppress
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate

from ...domain.errors import NotFound
from ...domain.schedules import RESULT, Schedule
from ...domain.settings import Settings
from ...store.store import Store
from ...tools.net.upstream import tls_context
from ..exports import export_dataset
from ..reader import RunReader
from .formats import footer, headline, news
from .notices import Notice
from .results import dataset_names
from .webhooks import Failure

_SECONDS = 30
# Encoding adds a third, and many providers refuse a mail of over 20 MB.
MAX_ATTACHED_BYTES = 14 * 2**20

_File = tuple[str, str, bytes]
"""A name, a media type and the content."""


async def send_mail(
    settings: Settings, store: Store, schedule: Schedule, notice: Notice
) -> Failure | None:
    if not settings.smtp_host:
        return Failure("HANDIWORK_SMTP_HOST is not set.")
    files = await _files(settings, store, notice)
    try:
        refused = await asyncio.to_thread(_deliver, settings, schedule.email, notice, files)
    except smtplib.SMTPRecipientsRefused as error:
        passing = any(code < 500 for code, _ in error.recipients.values())
        return Failure(f"The mail server refused {', '.join(error.recipients)}.", not passing)
    except smtplib.SMTPResponseException as error:
        said = error.smtp_error
        words = " ".join(
            (said.decode(errors="replace") if isinstance(said, bytes) else said).split()
        )
        reason = f"The mail server answered {error.smtp_code}: {words[:200]}"
        return Failure(reason, lasting=error.smtp_code >= 500)
    except (OSError, ValueError) as error:
        where = f"{settings.smtp_host}:{settings.smtp_port}"
        return Failure(f"Cannot send through {where}: {error}")
    # The others have the mail, and would get it twice from another try.
    return Failure(f"The mail server refused {', '.join(refused)}.", True) if refused else None


async def _files(settings: Settings, store: Store, notice: Notice) -> list[_File]:
    """Return the artifacts that fit or, for a run that made none, its last dataset."""
    files: list[_File] = []
    room = MAX_ATTACHED_BYTES
    for file in notice.artifacts:
        if file.size <= room:
            with suppress(NotFound):
                data = await store.files.read(await store.files.get(file.id))
                files.append((file.name, file.media_type, data))
                room -= file.size
    if not notice.artifacts:
        names = await dataset_names(store, await store.runs.get(notice.run_id))
        if RESULT in names:
            reader = RunReader(settings, store)
            name, data = await export_dataset(reader, notice.run_id, names[RESULT], "csv")
            files += [(name, "text/csv", data)] * (len(data) <= room)
    return files


def _deliver(settings: Settings, to: list[str], notice: Notice, files: list[_File]) -> list[str]:
    """Send the mail, and return the addresses that the server refused."""
    mail = _compose(settings.smtp_from or settings.smtp_user or to[0], to, notice, files)
    host, port = settings.smtp_host or "", settings.smtp_port
    security = settings.smtp_security or ("tls" if port == 465 else "starttls")
    if security == "tls":
        server = smtplib.SMTP_SSL(host, port, timeout=_SECONDS, context=tls_context())
    else:
        server = smtplib.SMTP(host, port, timeout=_SECONDS)
    with closing(server):
        if security == "starttls":
            server.starttls(context=tls_context())
        if settings.smtp_user and settings.smtp_password:
            server.login(settings.smtp_user, settings.smtp_password.get_secret_value())
        refused = server.send_message(mail)
        with suppress(OSError):  # The mail is accepted, however the goodbye goes.
            server.quit()
    return list(refused)


def _compose(sender: str, to: list[str], notice: Notice, files: list[_File]) -> EmailMessage:
    mail = EmailMessage(SMTP.clone(cte_type="7bit"))
    mail["From"], mail["To"] = sender, ", ".join(to)
    mail["Subject"] = " ".join(headline(notice).split())
    mail["Date"] = formatdate(localtime=True)
    # Mail programs drop a repeat by its id.
    mail["Message-ID"] = f"<{notice.id}@handiwork>"
    mail["Auto-Submitted"] = "auto-generated"
    links = [f"{file.name} {file.url}" for file in notice.artifacts]
    mail.set_content("\n".join([*news(notice), "", *links, footer(notice)]))
    for name, media_type, data in files:
        kind, _, subtype = media_type.partition(";")[0].partition("/")
        mail.add_attachment(data, maintype=kind, subtype=subtype, filename=name)
    return mail
