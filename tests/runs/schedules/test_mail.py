import email
import email.policy
import ssl
from datetime import UTC, datetime, timedelta

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.cast import Cast, done
from support.http import free_port
from support.schedules import DAY, act, create, look, send, stopped


class Inbox:
    def __init__(self):
        self.mails, self.refusals = [], []

    async def handle_DATA(self, server, session, envelope):
        if self.refusals:
            return self.refusals.pop()
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """The context of a server on localhost, whose certificate the product trusts."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name, day = x509.Name.from_rfc4514_string("CN=localhost"), timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), False)
    pem, path = serialization.Encoding.PEM, tmp_path / "server.pem"
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(path)
    monkeypatch.setattr("handiwork.runs.schedules.mail.tls_context", lambda: trusting)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.fixture
def mailing(serve, model, tls):
    model.script = Cast(worker=[{"query": {"sql": "SELECT '晴' AS Sky"}}, done("北京是晴天。")])
    servers = []

    async def start(security, password="sesame"):
        inbox = Inbox()
        server = Controller(
            inbox,
            hostname="127.0.0.1",
            port=free_port(),
            authenticator=lambda *given: AuthResult(
                success=given[-1].password == b"sesame", handled=False
            ),
            auth_require_tls=security == "starttls",
            **{"ssl_context" if security == "tls" else "tls_context": tls},
        )
        server.start()
        servers.append(server)
        login = {"smtp_user": "agent@example.com", "smtp_password": password}
        where = {"smtp_host": "localhost", "smtp_port": server.port, "smtp_security": security}
        return await serve(**where, **login), inbox

    yield start
    for server in servers:
        server.stop()


async def ran(app, **terms):
    schedule = await create(app, name="天气", email=["li@example.com"], **terms)
    await act(app, schedule, "run")
    return await stopped(app, schedule)


async def test_a_mail_has_the_answer_and_the_files(mailing):
    app, inbox = await mailing("tls")
    schedule = await ran(app)
    await app.engine.store.files.save(schedule["lastRunId"], "报告.pdf", b"\0\xff", "artifact")
    await send(app, 0)
    (mail,) = inbox.mails
    assert (mail["Subject"], mail["To"]) == ("Handiwork · 天气 · completed", "li@example.com")
    assert "北京是晴天。" in mail.get_body().get_content()
    (file,) = mail.iter_attachments()
    assert (file.get_filename(), file.get_content()) == ("报告.pdf", b"\0\xff")


async def test_a_busy_mail_server_is_tried_again_and_the_webhook_is_not(mailing, site):
    app, inbox = await mailing("starttls")
    site.pages["/hook"], inbox.refusals = "ok", ["451 Come back later"]
    schedule = await ran(app, webhook={"url": f"{site.url}/hook"})
    await send(app, 0)
    assert "451: Come back later" in (await look(app, schedule))["lastError"]
    await send(app, DAY)
    assert (len(inbox.mails), len(site.requests)) == (1, 1)
    assert (await look(app, schedule))["lastError"] is None
    (file,) = inbox.mails[0].iter_attachments()
    assert file.get_payload(decode=True).decode("utf-8-sig").split() == ["Sky", "晴"]


async def test_a_wrong_password_is_given_up_with_the_servers_words(mailing):
    app, inbox = await mailing("starttls", password="wrong")
    schedule = await ran(app)
    await send(app, 0)
    assert "given up. The mail server answered 535" in (await look(app, schedule))["lastError"]
    assert inbox.mails == []
