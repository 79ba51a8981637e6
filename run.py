# -*- coding: utf-8 -*-
"""Set the course up in .venv and open it.

python run.py                    open lesson 00
python run.py start --lang ko    open the Korean edition
python run.py model              connect Gemini, or a model on this computer
python run.py test               run the tests
python run.py site DIR           build the course as a site that runs in a browser
python run.py --help             the other commands
"""

# Any Python must be able to parse this file, so that an old one gets the explanation below.
import sys

if sys.version_info < (3, 11):
    sys.exit(
        "This course needs Python 3.11 or newer, and this is Python %d.%d.\n"
        "Install a newer one from https://www.python.org/downloads/ and run this with it, for example\n"
        "`python3 run.py`, or `py -3 run.py` on Windows.\n"
        "Python 3.11 이상이 필요합니다. 새 버전을 설치한 뒤 다시 실행해 주세요." % sys.version_info[:2]
    )
if sys.version_info >= (3, 16):
    sys.exit(
        "The course's packages have no builds for Python %d.%d yet. Install Python 3.15 from\n"
        "https://www.python.org/downloads/ and run this with it: `python3.15 run.py`.\n"
        "On Windows, run `py install 3.15`, and then `py -3.15 run.py`.\n"
        "이 버전의 Python에는 아직 설치할 수 없습니다. Python 3.15를 설치해 다시 실행해 주세요."
        % sys.version_info[:2]
    )

from tools.launch import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
