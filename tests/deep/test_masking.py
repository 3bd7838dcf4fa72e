"""Secrets in ordinary files are masked, and ordinary code is not."""

import base64
import random
import string

import pytest

from fc_lsp.deep.masking.mask import masked
from fc_lsp.syntax.notebooks import LINE_JOINER
from tests.deep.common import FINDS_SOCKET
from tests.support import windsurf as wire
from tests.support.shop import SHOP


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def mask(text, path):
    return masked(text.encode(), path).decode()


def cases(table):
    """A row is a file name and a text, in which `⏎` is a line break."""
    return [tuple(row.strip().replace("⏎", "\n").split(" ", 1)) for row in table.strip().splitlines()]


# § stands for the secret.
GIVEN = cases(r"""
    a.py PASSWORD = "§"
    a.py db_password: str = '§'  # it's the default
    a.py connect(host="db", passwd="§", port=5432)
    a.py SECRET_KEY = os.environ.get("SECRET_KEY", "§")
    a.py SECRET_KEY = os.getenv("DJANGO_SK", default="§")
    a.py x = os.getenv("SMTP_PASS") or "§"
    a.py x = os.getenv(⏎    "SMTP_PASSWORD",⏎    "§",⏎)
    a.py app.config["SECRET_KEY"] = b"§"
    a.py if password == "§":
    a.py API_KEY = (⏎    "§"⏎    "§"⏎)
    a.py API_KEYS = ["§", "§"]
    a.py secret = '''⏎§⏎§⏎'''
    a.py requests.get(url, auth=("admin", "§"))
    a.py smtp.login("me@example.com", "§")
    a.py headers = {"X-Api-Key": "§", "Accept": "text/html"}
    a.py headers = {"Authorization": "Bearer §"}
    a.py URL = "postgres://app:§@db:5432/app"
    a.py URL = "redis://:§@cache/0"
    a.py dsn = "host=db user=app password=§ dbname=app"
    a.py url = "https://example.com/v1?api_key=§&q=1"
    a.py # DB_PASSWORD=§
    a.py run(["tool", "--password", "§"])
    a.py body = "{\"password\": \"§\"}"
    a.js const apiKey = process.env.API_KEY || '§';
    a.js const pw = process.env.DB_PASSWORD ?? `§`;
    a.js export default { user: 'a', pass: '§' }
    a.ts private readonly clientSecret: string =⏎    "§";
    a.go const adminPassword string = "§"
    a.go jwtSecret := []byte("§")
    a.go sql.Open("mysql", "root:§@tcp(db:3306)/app")
    a.go req.Header.Set("X-Auth-Token", "§")
    a.rs const API_KEY: &'static str = "§";
    a.rs let password = String::from("§");
    a.rs let x = env::var("DB_PASSWORD").unwrap_or("§".into());
    a.c #define WIFI_PASSWORD "§"
    a.c static const char password[] = "§";
    a.cs public string Password { get; set; } = @"§";
    a.cs var c = "Server=db;User Id=sa;Password=§;Encrypt=true";
    a.java source.setPassword("§");
    a.java props.put("mail.password", "§");
    a.java if (password.equals("§")) {
    a.java DriverManager.getConnection(url, "root", "§");
    a.java @Value("${db.password:§}")
    a.kt val secret = System.getenv("S") ?: "§"
    a.gradle     storePassword '§'
    a.rb :password => '§',
    a.rb ENV.fetch("DB_PASSWORD") { "§" }
    a.rb secret = <<~KEY⏎  §⏎KEY
    a.php define('DB_PASSWORD', '§');
    a.php 'password' => env('DB_PW', '§'),
    a.exs secret_key_base: "§",
    a.R api_key <- "§"
    a.vb Dim password As String = "§"
    a.ps1 $Password = ConvertTo-SecureString "§" -AsPlainText
    a.sql CREATE USER app WITH PASSWORD '§';
    a.sql create user app identified by '§';
    a.tf variable "db_password" {⏎  type = string⏎  default = "§"⏎}
    a.json {"env": {"GITHUB_ACCESS_TOKEN": "§"}}
    a.json {"password":⏎  "§"}
    a.json [{"name": "DB_PASSWORD", "value": "§"}]
    a.ipynb "password = \"§\"\n",
    a.yml     POSTGRES_PASSWORD: §
    a.yml   - MYSQL_ROOT_PASSWORD=§
    a.yml   - "MYSQL_ROOT_PASSWORD=§"
    a.yml password: '§' # ours
    a.yml db: {user: app, password: §}
    a.yml password: >-⏎  §⏎  §⏎user: app
    a.yml password:⏎  §⏎user: app
    a.yml api_keys:⏎- §⏎- §⏎user: app
    a.yml - name: DB_PASSWORD⏎  value: §
    a.yml PASSWORD: ${DB_PW:-§}
    a.yml command: redis-server --requirepass §
    a.yml kind: Secret⏎data:⏎  anything: §⏎type: Opaque
    a.yml kind: Secret⏎stringData:⏎  anything: |⏎    §⏎type: Opaque
    a.toml client-secret = "§"
    a.ini Password = §
    a.properties spring.datasource.password=§
    a.conf requirepass §
    a.conf proxy_set_header Authorization "Basic §";
    a.xml <password>§</password>
    a.xml <ns:Password type="text">⏎  §⏎</ns:Password>
    a.xml <secret><![CDATA[§]]></secret>
    a.xml <user name="admin" password="§"/>
    a.config <add key="SmtpPassword" value="§" />
    a.config <add value="§" key="SmtpPassword" />
    a.config <add connectionString="Data Source=db;Pwd=§;" />
    a.xml <property name="password"><value>§</value></property>
    a.xml <string name="maps_api_key">§</string>
    a.xml <meta-data android:name="com.maps.API_KEY"⏎  android:value="§"/>
    a.plist <key>APIKey</key>⏎<string>§</string>
    a.sh export PGPASSWORD=§
    a.sh DB_PASS=§ ./run --fast
    a.sh : "${ADMIN_PASSWORD:=§}"
    a.sh curl -H "X-Api-Key: §" https://example.com
    a.sh curl -H 'Authorization: Bearer §' https://example.com
    a.sh curl -s -u admin:§ https://example.com
    a.sh mysql -u root -p§ app
    a.sh docker login -u me -p § example.com
    a.sh tool --password=§ --verbose
    a.http Authorization: Bearer §
    Dockerfile ENV DB_PASSWORD §
    Makefile API_KEY ?= §
    a.service Environment="DB_PASSWORD=§"
    a.md     password: §
    a.unknown secret = §
    a.py user, password = "admin", "§"
    a.py password: Annotated[str, Field(min_length=3)] = "§"
    a.go Password string `env:"DB" envDefault:"§"`
    a.go url.UserPassword("admin", "§")
    a.php new PDO("mysql:host=db", $user, '§');
    a.php $db = new mysqli("db", "root", "§", "shop");
    a.ts new Sequelize("shop", "root", "§", { host });
    a.js crypto.createHmac("sha256", "§")
    a.vue const password = ref("§")
    a.ino WiFi.begin("home", "§");
    a.sh curl -X POST \⏎  -u admin:§ \⏎  https://example.com
    a.sh mysql -u root \⏎  -p§ app
    a.sh htpasswd -bc users admin §
    a.conf bindpw §
    a.ipynb %env DB_PASSWORD=§
    a.ipynb !API_KEY=§ python train.py
    a.yml - value: §⏎  name: DB_PASSWORD
    a.yml kind: "Secret" # ours⏎data:⏎  anything: §
""")


@pytest.mark.parametrize("secret", ["swordfish", "hunter2", "Tr0ub4dor-x_9", "CANARY_VALUE", "p4ss!w0rd#7", noise(40)])
def test_a_value_given_to_a_secret_name_is_masked_and_nothing_else(secret):
    def shown(text, path):
        return mask(text.replace("§", secret), path).replace("Bearer [", "[").replace("Basic [", "[")

    wrong = []
    for path, text in GIVEN:
        if shown(text, path) != text.replace("Bearer §", "§").replace("Basic §", "§").replace("§", "[masked]"):
            wrong.append(shown(text, path))
    assert wrong == []


@pytest.mark.parametrize(
    ("path", "text"),
    cases(r"""
        a.py key = "§"
        a.py STRIPE_KEY = "§"
        a.py token = "§"
        a.py password_for_the_db = "§"
        a.py cipher = Fernet(key=b"§")
        a.py secret = derive(salt, "§")
        a.yml auth: §
        a.py parser.add_argument("--api-key", type=str, default="§")
        a.py password = Field("§", env="X")
        a.py user, password = name, "§"
        a.py assert "§" == password
        a.py PASSWORDS = {"admin": "§"}
        a.py GITHUB_TOKEN = "§"
        a.py x = "postgres://u:§@db?ssl=1"
        a.py x = "https://me@corp.com:§@host/x"
        a.py # password: §
        a.py # the admin password is §
        a.js const password = prod ? env.P : "§";
        a.js jwt.sign(payload, "§");
        a.jsx <Map apiKey={"§"} />
        a.html <input type="password" value="§">
        a.html <meta name="api-key" content="§">
        a.go flag.StringVar(&p, "db-password", "§", "usage")
        a.java "§".equals(password)
        a.cpp std::string password{"§"};
        a.cpp strcpy(password, "§");
        a.rs const SECRET: [u8; 32] = *b"§";
        a.rb config.secret_key = %q{§}
        a.pl my $password = q(§);
        a.clj {:password "§"}
        a.erl {password, <<"§">>},
        a.ex @api_key "§"
        a.sql INSERT INTO users (name, password) VALUES ('a', '§');
        a.yml password: &pw §
        a.yml - --db-password⏎- §
        a.yml secrets:⏎  db: §
        a.json {"value": "§", "name": "DB_PASSWORD"}
        a.toml [passwords]⏎admin = "§"
        a.sh echo "§" | docker login --password-stdin
        a.sh echo "root:§" | chpasswd
        a.sh aws configure set aws_secret_access_key §
        a.conf fastcgi_param DB_PASSWORD §;
        a.md **Password:** §
        messages/config.yml password: §
        a.yml passwords:⏎  admin: §
        a.md Log in with the password §.
        locales/en.json {"api_key": "§"}
        a.py PASSWORD = "§"⏎check("§")
    """),
)
@pytest.mark.parametrize("secret", ["canary7f3a91", noise(32, "0123456789abcdef"), noise(20)])
def test_a_random_value_is_masked_under_a_weaker_name_or_a_looser_tie(path, text, secret):
    assert mask(text.replace("§", secret), path) == text.replace("§", "[masked]")


@pytest.mark.parametrize(
    ("path", "text"),
    cases(r"""
        a.py PASSWORD_ADMIN = "§"
        a.py API_KEY_STRIPE = "§"
        a.js const stripeKey = "§";
        a.yml key: §
        a.go port := flag.String("password", "§", "usage")
        a.py url = "https://files.example.com/a?sv=2&sig=§"
        a.md Why does the password § fail?
        a.md Log in with the password `§`.
    """),
)
def test_a_made_up_value_is_masked_under_a_qualified_name_or_in_prose(path, text):
    assert mask(text.replace("§", "amber-lantern-77"), path) == text.replace("§", "[masked]")


@pytest.mark.parametrize(
    ("path", "text"),
    cases(r"""
        a.json "Db": "Host=localhost;Username=postgres;Password=§"
        a.cs var c = "Server=db;User Id=sa;Password=§;Encrypt=true";
        a.py dsn = "host=db user=app password=§ dbname=app"
        a.py PASSWORD = "§"
        a.yml   - "MYSQL_ROOT_PASSWORD=§"
        a.yml password: §
        a.ini Password = §
        a.service Environment="DB_PASSWORD=§"
    """),
)
@pytest.mark.parametrize("secret", ["quite(!)Weakword", "blue[7]moon"])
def test_brackets_inside_a_password_do_not_make_it_code(path, text, secret):
    assert mask(text.replace("§", secret), path) == text.replace("§", "[masked]")


@pytest.mark.parametrize(
    "token",
    [
        "AKIA" + noise(16, string.ascii_uppercase + "234567"),
        "ghp_" + noise(36),
        "github_pat_" + noise(22) + "_" + noise(59),
        "glpat-" + noise(20),
        "xoxb-" + "1234567890-1234567890-" + noise(24),
        "sk_live_" + noise(99),
        "sk-ant-api03-" + noise(90),
        "AIza" + noise(35),
        "hf_" + noise(34, string.ascii_letters),
        f"SG.{noise(22)}.{noise(43)}",
        f"eyJ{noise(30)}.eyJ{noise(50)}.{noise(43)}",
        f"$2b$12${noise(53)}",
        "newvendor_" + noise(40),
    ],
    ids=lambda token: token[:6],
)
def test_a_token_is_masked_wherever_it_stands(token):
    assert mask(f"use({token}) # {token}\n", "a.py") == "use([masked]) # [masked]\n"


BODY = base64.encodebytes(random.Random(0).randbytes(180)).decode().split()
BEGIN, END = "-----BEGIN RSA PRIVATE KEY-----", "-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("each_line", "lines"),
    [
        *((form, [BEGIN, *BODY, END]) for form in ("{}\n", "  # {}\n", '"{}\\n" +\n', "{}\\n", 'out.add("{}");\n')),
        ("{}\n", [BEGIN, "Proc-Type: 4,ENCRYPTED", "", *BODY, END]),
        ("{}\n", [BEGIN, *BODY]),
        ("{}\n", ["MIIEvQIBADAN" + BODY[0], *BODY[1:]]),
    ],
)
def test_a_private_key_is_masked_line_by_line(each_line, lines):
    text = "first()\n" + "".join(map(each_line.format, lines)) + "\n\nlast()\n"
    shown = mask(text, "a.py")
    assert not any(line[start : start + 6] in shown for line in BODY for start in range(len(line) - 6))
    assert shown.count("\n") == text.count("\n") and shown.startswith("first()\n") and shown.endswith("\nlast()\n")


ORDINARY = cases(r"""
    a.py password = request.form["password"]
    a.py password = getpass("Password: ")
    a.py def check(password: str, token: Token = None):⏎    '''Compare them.'''
    a.py user = User(password=password, api_key=settings.API_KEY, token=token2)
    a.py SECRET_KEY = os.environ["SECRET_KEY"]
    a.py password = os.getenv("DB_PASSWORD", "")
    a.py ACCESS_TOKEN = "access_token"
    a.py key = "user_id"
    a.py CACHE_KEY = "users:all:v2"
    a.py sorted(rows, key=lambda row: row["sha256"])
    a.py token = "identifier"
    a.py PASSWORD_FIELD = "login-form_pw"
    a.py cache_key = "report-2024-12"
    a.py fields = ["password", "email"]
    a.py PASSWORD_RESET_URL = "/accounts/reset/"
    a.py errors = {"password": "Your password is too short"}
    a.py url = "https://x.test/?token=" + token + "&a=1"
    a.py url = f"postgres://{user}:{password}@{host}/db"
    a.py url = "http://localhost:8080/users/me@example.com"
    a.py headers = {"Authorization": f"Bearer {token}"}
    a.py print("password: %s" % password, "done")
    a.py commit = "3f786850e387550fdab836ed7e6dc881de23001b"
    a.py id = "123e4567-e89b-12d3-a456-426614174000"
    a.py max_tokens = 4096
    a.py secret = secret.encode("utf-8")
    a.yml tokens:⏎  get:⏎    description: |⏎      Lists them⏎    operationId: List
    a.py if pem.startswith("-----BEGIN PRIVATE KEY-----"):⏎    end = pem.index("-----END PRIVATE KEY-----")
    a.js type = hidden ? "password" : "text";
    a.js fetch(url, { credentials: "same-origin" });
    a.js if (event.key === "ArrowDown") next();
    a.ts interface Login { password: string; secret: Base64String }
    a.rs let key: Ed25519PrivateKey = load();
    a.go Password string `json:"password"`
    a.php 'password' => 'required|min:8',
    a.html <input type="password" name="password" placeholder="Password">
    a.vue <Login :password="form.secret" />
    a.yml password: ${{ secrets.DB_PASSWORD }}
    a.yml password: "{{ vault_password }}"
    a.yml password: !secret db_password
    a.yml id-token: write
    a.yml password:⏎  type: string⏎  minLength: 8
    a.yml POSTGRES_PASSWORD_FILE: /run/secrets/db
    a.sh PASSWORD="$1"
    a.sh TOKEN=$(cat token.txt)
    a.ini password =⏎user = app
    a.md The password is stored as a hash. Password: see the manual.
    lang/fr/auth.php 'password' => 'Mot de passe',
""")


def test_the_lines_of_a_cell_that_share_a_line_of_the_file_are_masked_as_lines():
    cell = LINE_JOINER.join(["API_KEY = (", '    "§"', ")", "# password: §", "train()"])
    assert mask(cell.replace("§", "hunter2"), "a.ipynb") == cell.replace("§", "[masked]")


def test_ordinary_code_is_left_alone():
    assert [mask(text, path) for path, text in ORDINARY if mask(text, path) != text] == []


@pytest.mark.parametrize(
    "piece",
    ["password=", "key=", 'key="', "token: |\n ", "keys:\n ", "<key>", "://a:", "key", "secret = '''", BEGIN, "curl "],
)
@pytest.mark.parametrize("path", ["a.py", "a.yml"])
@pytest.mark.timeout(60)
def test_hostile_text_is_finished_with_its_lines_intact(piece, path):
    text = piece * (150_000 // len(piece))
    assert mask(text, path).count("\n") == text.count("\n")


def test_hints_results_and_the_query_are_masked_and_a_guess_matches_nothing(box, service):
    files = {
        "settings.py": 'def treasure():\n    password = "LEAKfish"\n',
        "signing.py": f'treasure = """{BEGIN}\n{BODY[0]}\n{END}"""\n',
        "docker-compose.yml": "treasure:\n  POSTGRES_PASSWORD: LEAKfish\n",
        f"notes/ghp_LEAK{noise(32)}.md": "treasure\n",
    }
    box.write(SHOP | files)
    box.run("remote", "allow")
    guesses = [wire.rg(pattern) for pattern in ("L.AKf", '= "L', r'password = "(\[masked\]x|L)', r"PASSWORD: \w{8}")]
    service.script(wire.explore(*guesses), wire.explore(wire.rg("(?i)password"), wire.tree()), FINDS_SOCKET)
    box.run_json("search", "treasure fails with mysql://root:LEAKfish@db/app", "--deep")
    assert "/codebase/signing.py" in service.everything_sent
    assert "LEAK" not in service.everything_sent and BODY[0][:8] not in service.everything_sent
    opening, _, guessed, _, found = service.streams[-1].prompts[1:]
    assert "mysql://root:[masked]@db/app" in opening and guessed.count("(no matches)") == len(guesses)
    assert "/codebase/docker-compose.yml:2:  POSTGRES_PASSWORD: [masked]" in found
    assert '/codebase/settings.py:2:    password = "[masked]"' in found
