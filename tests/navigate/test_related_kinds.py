"""Related code crosses kinds of file, in projects where other code shares more words."""

import pytest

from tests.support.sandbox import Sandbox

FILES = {
    "shop/views.py": 'def sign_in(request):\n    form = LoginForm(request)\n    return render("accounts/door.html")\n',
    "shop/mail.py": 'def send(request):\n    form = LoginForm(request)\n    return os.environ["RELAY_HOST"]\n',
    **{f"shop/form{n}.py": f"def check{n}(request):\n    return render(LoginForm(request))\n" for n in range(12)},
    "templates/accounts/door.html": "<h1>Welcome back</h1>\n",
    "templates/admin/door.html": "<h1>Staff only</h1>\n",
    "docker-compose.yml": "services:\n  web:\n    environment:\n      - RELAY_HOST=smtp\n",
    "app/controllers/users_controller.rb": "class UsersController\n  def show\n    @user = find\n  end\nend\n",
    "app/views/users/show.html.erb": "<p>Profile</p>\n<%= render 'avatar' %>\n",
    "app/views/users/_avatar.html.erb": "<img>\n",
    "app/views/posts/show.html.erb": "<p>Post</p>\n",
    "app/Pages.php": "<?php\nfunction move() {\n    return view('pages.move', config('paging.size'));\n}\n",
    "resources/views/pages/move.blade.php": "<form></form>\n",
    "config/paging.php": "<?php\nreturn [\n    'size' => 20,\n];\n",
    "src/Server.java": 'class Server {\n  @Value("${server.tls.port}")\n  void listen() {\n  }\n}\n',
    "src/application.yml": "db:\n  port: 5432\nserver:\n  tls:\n    port: 8443\n",
    "web/cart.component.ts": "export class Basket {\n  total = 0;\n}\n",
    "web/cart.component.html": "<span>Checkout</span>\n",
}


@pytest.fixture(scope="module")
def editor(tmp_path_factory, model, grammars):
    sandbox = Sandbox(tmp_path_factory.mktemp("kinds").resolve(), model, grammars)
    yield sandbox.serve(FILES)
    sandbox.close()


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("shop/views.py:1", "templates/accounts/door.html:1"),
        ("templates/accounts/door.html:1", "shop/views.py:3"),
        ("shop/mail.py:3", "docker-compose.yml:4"),
        ("docker-compose.yml:4", "shop/mail.py:3"),
        ("app/controllers/users_controller.rb:3", "app/views/users/show.html.erb:1"),
        ("app/views/users/show.html.erb:2", "app/controllers/users_controller.rb:2"),
        ("app/views/users/show.html.erb:2", "app/views/users/_avatar.html.erb:1"),
        ("app/Pages.php:3", "resources/views/pages/move.blade.php:1"),
        ("app/Pages.php:3", "config/paging.php:3"),
        ("src/Server.java:3", "src/application.yml:5"),
        ("src/application.yml:5", "src/Server.java:2"),
        ("web/cart.component.ts:2", "web/cart.component.html:1"),
    ],
)
def test_a_linked_file_is_among_the_first_three(editor, source, target):
    path, line = source.split(":")
    hits = editor.related(path, int(line), limit=3)["hits"]
    assert target in [f"{hit['path']}:{hit['selectionRange']['start']['line'] + 1}" for hit in hits]


def test_namesakes_and_filtered_files_are_not_linked(editor):
    def linked(**params):
        hits = editor.related("shop/views.py", 1, explain=True, **params)["hits"]
        return [hit["path"] for hit in hits if "linked by file name" in hit["explain"]]

    assert linked() == ["templates/accounts/door.html"]
    assert linked(exclude=["templates"]) == []
