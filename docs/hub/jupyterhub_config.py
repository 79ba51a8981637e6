"""JupyterHub for one class on one Linux server. README.md in this folder has the steps.

Each learner is a Unix account in the group `haru`. They sign in with its password, and their server and
kernels run as that account.
"""

import os
import shlex
import sys
from pathlib import Path
from urllib.parse import urlsplit

c = get_config()  # noqa: F821 (JupyterHub provides it)

url = urlsplit(os.environ.get("HARU_HUB_URL", ""))
if url.scheme != "https" or not url.hostname:
    sys.exit("Set HARU_HUB_URL to the address that learners will open, such as https://haru.example.org")

# The working folder gets the database and the cookie secret, which are enough to sign in as anybody.
state = Path.cwd()
if state.stat().st_mode & 0o077:
    sys.exit(
        f"Other accounts can open {state}. Start the Hub in a folder of its own, made with `mkdir -m 700`."
    )

c.JupyterHub.bind_url = f"https://{os.environ.get('HARU_HUB_IP', '0.0.0.0')}:{url.port or 443}"
c.JupyterHub.ssl_cert = str(state / "fullchain.pem")
c.JupyterHub.ssl_key = str(state / "privkey.pem")
# A host name for each learner. On one shared host, a page served by one learner could use another's cookies.
c.JupyterHub.subdomain_host = c.JupyterHub.public_url = url.geturl()
c.JupyterHub.cookie_host_prefix_enabled = True
c.JupyterHub.cookie_max_age_days = 1

c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {os.environ.get("HARU_HUB_GROUP", "haru")}
c.Authenticator.allow_existing_users = False  # leaving the group is enough to be refused at the next sign-in

tools = Path(sys.executable).parent
c.ConfigurableHTTPProxy.command = [str(tools / "configurable-http-proxy")]

lang = "ko" if os.environ.get("HARU_LANG") == "ko" else "en"
c.JupyterHub.spawner_class = "localprocess"
c.Spawner.default_url = f"/lab/tree/notebooks/{'ko/' if lang == 'ko' else ''}00_setup.ipynb"
c.Spawner.http_timeout = c.Spawner.start_timeout = 300  # a whole class signs in within the same minute

# This runs as the learner and not as root, so a link left in a home folder cannot make it write elsewhere.
# Many systems create home folders that everyone can read, hence the chmod.
first = (
    'umask 077 && chmod 700 "$HOME" && haru start "$HOME/haru-course" --copy-only && cd "$HOME/haru-course"'
)
c.Spawner.cmd = [
    "/bin/sh",
    "-c",
    f'{first} && exec {shlex.quote(str(tools / "jupyterhub-singleuser"))} "$@"',
    "sh",
]
# Over TCP, any account on the server could listen to a kernel's output. These sockets are in the home folder.
c.Spawner.args = ["--KernelManager.transport=ipc"]

# A learner can read whatever their server is given. So no key is passed on, and no HARU_HOME, which would
# put everybody's tickets in one file.
c.Spawner.env_keep = ["HARU_BASE_URL", "HARU_MODEL", "HARU_RECORDINGS", "HARU_TIMEOUT", "HARU_LANG"]
c.Spawner.environment = {"PATH": f"{tools}:/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
