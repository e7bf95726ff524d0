import hashlib
import json
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sotu_tui.privacy.masking import mask, public_spec
from sotu_tui.privacy.redaction import environment_read_once, redact, redact_secrets, redact_value, safe_id

BODY = "Zq7mW2xK9pL4vB8nR3tY6cD1"
KEYS = [
    prefix + BODY
    for prefix in (
        *("sk-", "sk-proj-", "sk-ant-api03-", "AIzaSy", "ghp_", "github_pat_", "glpat-", "xoxb-", "hf_"),
        *("gsk_", "sk_live_", "npm_", "ya29.", "eyJhbGciOi.eyJzdWIi.", ""),
    )
] + ["AKIA" + "QWERTYUIOPASDFGH", "key-" + "0123456789abcdef" * 2, "sk-" + "a" * 20]
NAMED = [
    "Authorization: Bearer {}",
    "authorization=Basic {}",
    "Proxy-Authorization: Digest user=me, response={}",
    "Cookie: theme=dark; sid={}",
    "Set-Cookie: id={}; Path=/",
    "{{'headers': {{'X-Goog-Api-Key': '{}'}}}}",
    '{{"error": "{{\\"access_token\\": \\"{}\\"}}"}}',
    "[(b'cookie', b'{}')]",
    "OPENAI_API_KEY={}",
    "senha: {}",
    "chave de API: {}",
    "my password is {}",
    "password:\n  {}",
    "<password>{}</password>",
    "api_keys=['other', '{}']",
    "Authorization%3A%20Bearer%20{}",
    'password = "two words {}"',
    "curl --token {} host",
    "401 for bearer {}",
    "https://ana:{}@example.test/path",
    "postgres://ana:a@{}@db/x",
    "https://example.test/v1?alt=json&key={}",
    "https://example.test/#access_token={}&x=1",
    "https://hooks.slack.com/services/T0/B0/{}",
    "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
]
COMMANDS = [
    *("curl -u bob:{} https://example.test", "curl -sS -X POST https://example.test -su 'bob:{}'"),
    *("curl --user=bob:{} x", "curl x \\\n  -ubob:{}", "http -a bob:{} example.test", "wget --password {} x"),
    *("mysql -h db -P 3306 -uroot -p{} shop", "run `mysqldump -p{}` first", "PGPASSWORD={} psql -p 5432"),
    *("sshpass -p {} ssh -p 22 host", "redis-cli -h db -p 6379 -a {} ping", "docker login -u bob -p {} hub"),
    *("mongosh -u bob -p {}", "sqlcmd -S db -U sa -P {}", "ldapsearch -D cn=bob -w {}", "7z x -p{} a.7z"),
    *("smbclient //db/share -U bob%{}", "keytool -list -storepass {}", "app:{}@tcp(db:3306)/shop"),
    *("Command '['mysql', '-u', 'bob', '-p{}']' failed", "['tool', '--password', '{}', '-v']"),
    *("['redis-cli', '-a', '{}']", "machine example.test login bob password {}"),
]
PERSONAL = [
    *("ana.o'neil+cv@example.com.br", "joão@exemplo.org", "ana%40example.com", "ana [at] example [dot] com"),
    *("529.982.247-25", "52998224725", "529 982 247 25", "529982247-25", "529-982-247-25", "529.982.247/25"),
    *("111.222.333-44", "11122233344", "５２９.９８２.２４７-２５", "12.345.678/0001-95", "123-45-6789"),
    *(
        "+55 (11) 98765-4321",
        "+5511987654321",
        "(11) 9 8765-4321",
        "11 98765 4321",
        "98765-4321",
        "3456-7890",
    ),
    *("(415) 555-0132", "415.555.0132", "+44 20 7946 0958", "۰۹۱۲۳۴۵۶۷۸۹", "0912 345 6789"),
]
ORDINARY = [
    "Worked there in 2019-2023, on 2026-03-01T10:00:00Z, for R$ 12.000,00 a month",
    "risk-assessment-framework and task-specific keys: C++, C#, .NET",
    "gemini-2.5-flash-preview-05-20 and meta-llama/Llama-3-70B-Instruct-Turbo",
    "fixture://match/education-pedagogy-001 https://example.test/jobs?page=2",
    "123e4567-e89b-12d3-a456-426614174000",
    "pays 4000-6000, notice 2026-0001, and would pass the test",
    "mkdir -p dir && ssh -p 22 host; docker run -p 8080:80 -u 1000:1000 mysql; cp -pr a b",
    "mysql -u root -p shop, then sshpass -e ssh -p 2222 host, then docker login --password-stdin",
    "GetUserByIdAndOrgIdForS3Bucket listEc2InstancesByTagV2 aws_secretsmanager_get_secret_value_v2",
    "mcp__github__create_or_update_file oauth2_refresh_token_for_s3 call_Zq7mW2xK9pL4vB8nR3tY6cD1",
    "docker run --name mongo -p 27017:27017 mongo",
    "fix the login page with git add -p app.py, back up mysql with find . -print",
    "01ARZ3NDEKTSV4RRFFQ69G5FAV sha256:ab52998224725cd0ab52998224725cd0",
    "max_tokens: 4096, basic understanding of authentication",
]


@pytest.mark.parametrize("key", KEYS)
def test_a_key_goes_with_no_name_beside_it(key):
    assert redact(f"refused ({key}), sorry") == "refused ([secret]), sorry"


def test_a_batch_hides_the_environments_secrets_and_the_next_text_sees_new_ones(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "marmalade")
    with environment_read_once():
        assert redact("with marmalade") == "with [secret]"
    monkeypatch.setenv("MAIL_TOKEN", "gooseberry")
    assert redact("with gooseberry") == "with [secret]"


@pytest.mark.parametrize("template", NAMED)
def test_a_plain_looking_value_goes_when_its_place_gives_it_away(template):
    assert "plainsecret" not in redact_secrets(template.format("plainsecret"))


@pytest.mark.parametrize("template", COMMANDS)
@pytest.mark.parametrize("password", ["opensesame", "p@ss!w0rd"])
def test_a_password_on_a_command_line_goes_and_the_rest_stays(template, password):
    once = redact(template.format(password))
    assert once == template.format("[secret]") == redact(once)


@pytest.mark.parametrize("template", ["mysql -p{} shop", "tool --password {} -v", "IDENTIFIED BY {};"])
def test_a_quoted_password_goes_whole(template):
    assert redact(template.format("'open sesame'")) == template.format("[secret]")


def test_hashes_and_uuids_stay_unless_they_are_called_a_key():
    for number in range(500):
        sha = hashlib.sha256(str(number).encode()).hexdigest()
        ids = [sha, sha[:40], sha[:32], f"mem-{sha}", str(uuid.UUID(sha[:32])), sha.upper()]
        assert [redact(f"see {one}.") for one in ids] == [f"see {one}." for one in ids]
        assert list(map(safe_id, ids)) == ids
    assert redact(f"Incorrect API key provided: {sha[:32]}") == "Incorrect API key provided: [secret]"


def test_a_retrievers_message_loses_passwords_that_nobody_declared_even_when_cut_short():
    assert mask("cannot reach postgres://app:opensesame@db/x") == "cannot reach postgres://***@db/x"
    assert mask("cannot reach postgres://app:opense…") == "cannot reach postgres://***…"
    assert mask("refused hunter22, then hunt…", ["hunter22"]) == "refused ***, then ***…"
    assert public_spec("cmd:curl -u bob:p@ss example.test") == "cmd:curl -u bob:*** example.test"


@pytest.mark.parametrize("detail", PERSONAL)
def test_contact_details_and_national_ids_go(detail):
    assert redact(f"see {detail}.") in ("see [email].", "see [phone].", "see [national id].")


@pytest.mark.parametrize(
    "text", ["cpf52998224725", "doc_529.982.247-25.pdf", "/p/ana-52998224725-cv", "fone-11982472500"]
)
def test_a_number_goes_whatever_it_touches(text):
    assert "247" not in redact(text)


@pytest.mark.parametrize(
    "number",
    [
        *("4111111111111111", "4111 1111 1111 1111", "5555-5555-5555-4444", "3782 822463 10005"),
        *("DE89370400440532013000", "GB82 WEST 1234 5698 7654 32", "BE68 5390 0754 7034"),
    ],
)
def test_a_card_or_a_bank_account_goes_whole(number):
    once = redact(f"refund {number} EUR 20.")
    assert once == "refund [personal] EUR 20." == redact(once)


@pytest.mark.parametrize("number", ["4111111111111112", "1700000000000001", "DE88370400440532013000"])
def test_a_long_number_that_is_no_card_or_account_stays(number):
    assert safe_id(number) == number


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_the_value_of_a_secret_variable_goes_even_from_a_url(monkeypatch):
    monkeypatch.setenv("MY_SERVICE_TOKEN", "open/sesame")
    monkeypatch.setenv("MY_SERVICE_NAME", "accounting")
    assert redact("accounting: open/sesame, /x/open%2Fsesame") == "accounting: [secret], /x/[secret]"


def test_nested_values_go_by_the_name_of_their_field():
    value = {
        "meta": [{"request": {"apiKey": "one", "headers": [["Cookie", "two"]], "auth": {"user": "three"}}}],
        "har": {"name": "Authorization", "value": "four"},
        "ana@example.com": {"cpf": 5},
        "number": 52998224725,
        "input_tokens": 12,
        "skills": ["Python", "SQL"],
    }
    redacted = redact_value(value)
    assert not [word for word in ("one", "two", "three", "four", "ana@", "5") if word in json.dumps(redacted)]
    assert (redacted["input_tokens"], redacted["skills"]) == (12, ["Python", "SQL"])


def test_a_random_id_stays_and_a_private_one_gets_a_stable_stand_in():
    assert safe_id("9f" * 16) == "9f" * 16
    stand_in = safe_id("run-of-ana@example.com")
    assert "ana" not in stand_in
    assert stand_in == safe_id("run-of-ana@example.com") == safe_id(stand_in)
    assert stand_in != safe_id("run-of-bia@example.com")


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.sampled_from([*KEYS, *PERSONAL, *ORDINARY, *(n.format("abc") for n in NAMED)]), max_size=4)
)
def test_redacting_twice_changes_nothing_more(parts):
    once = redact(" and ".join(parts))
    assert redact(once) == once
