import pytest
from sqlalchemy import text

from builder.sources.address import SourceError, parse
from builder.sources.session import Session

PASSWORD, ESCAPED = "s3cr@t/Word", "s3cr%40t%2FWord"


@pytest.fixture
def guarded(new_source):
    """A URL with a slot for the password, which its server asks for."""
    source = new_source("mariadb").run("CREATE TABLE notes (id INTEGER PRIMARY KEY); INSERT INTO notes VALUES (1)")
    user = source.engine.url.database
    source.run(f"GRANT SELECT ON {user}.* TO {user}@localhost IDENTIFIED BY '{PASSWORD}'")
    return source.url.replace("root@", user + "{}@")


@pytest.mark.parametrize("way", ["url", "query", "variable in url", "variable", "file"])
def test_a_password_works_and_is_neither_stored_nor_shown(guarded, cli, tmp_path, monkeypatch, caplog, way):
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    (file := tmp_path / "password").write_text(PASSWORD + "\r\n")
    arguments = {
        "url": [guarded.format(f":{ESCAPED}")],
        "query": [guarded.format("") + f"?password={ESCAPED}"],
        "variable in url": [guarded.format(":${SHOP_PASSWORD}")],
        "variable": [guarded.format(""), "--password-env", "SHOP_PASSWORD"],
        "file": [guarded.format(""), "--password-file", file],
    }[way]
    commands = [("source", "add", "c", "shop", *arguments), ("source", "change", "c", "shop"), ("ingest", "c")]
    shown = "".join(
        cli(*it).output for it in [*commands, ("source", "list", "c", "--json"), ("registry", "export", "c")]
    )
    assert "1 entity" in shown
    stored = b"".join(path.read_bytes() for path in tmp_path.glob("ontobuild.db*") if path.is_file())
    assert "s3cr" not in shown + caplog.text + stored.decode("latin-1")
    kept = [path for path in (tmp_path / "config").rglob("*") if path.is_file()]
    assert [path.stat().st_mode & 0o777 for path in kept] == [0o600] * (way in ("url", "query"))
    cli("source", "remove", "c", "shop")
    assert (file.exists(), any(path.exists() for path in kept)) == (True, False)


def test_errors_never_repeat_a_password(guarded, cli, tmp_path):
    for arguments, message in [
        (("shop", guarded.format(":s3crWrong")), "no permission"),
        (("shop", guarded.format(":x@s3cr")), "%40"),
        (("shop", guarded.format(":x@y/s3cr")), "%40"),
        (("shop", guarded.format(":s3cr").replace("://", ":/")), "not a database URL"),
        (("shop", guarded.format(":s3cr").replace("@127.0.0.1:", "")), "not a database URL"),
        (("shop", guarded.format("") + "?ssl_key_password=s3cr"), "may hold a secret"),
        (("shop", guarded.format(""), "--password-env", "s3cr"), "not set"),
        ((guarded.format(":s3cr"), "shop"), "cannot name a source"),
    ]:
        output = cli("source", "add", "c", *arguments, status=1).output
        assert message in output
        assert "s3cr" not in output
    assert not (tmp_path / "config").exists()


def test_sources_are_opened_read_only(source):
    source.run("CREATE TABLE notes (id INTEGER PRIMARY KEY)")
    with (
        Session(parse(source.url)) as session,
        pytest.raises(SourceError, match=r"(?i)read.?only"),
        session.reading() as it,
    ):
        it.execute(text("INSERT INTO notes VALUES (1)"))
