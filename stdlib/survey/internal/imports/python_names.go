package imports

import (
	"strings"
	"sync"

	"github.com/conductor/conductor/stdlib/survey/internal/source"
)

// pythonStandard holds the standard library's public modules, from Python 3.8 to 3.14,
// and on the last line those of programs that embed Python.
const pythonStandard = `abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit audioop base64 bdb
binascii binhex bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd code codecs codeop collections colorsys compileall
compression concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal
difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch formatter fractions
ftplib functools gc genericpath getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp
importlib inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox mailcap marshal math mimetypes
mmap modulefinder msilib msvcrt multiprocessing netrc nis nntplib nt ntpath nturl2path numbers opcode operator optparse os
ossaudiodev parser pathlib pdb pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats pty pwd
py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline reprlib resource rlcompleter runpy sched secrets select
selectors shelve shlex shutil signal site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants sre_parse
ssl stat statistics string stringprep struct subprocess sunau symbol symtable sys sysconfig syslog tabnanny tarfile telnetlib
tempfile termios test textwrap this threading time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle
turtledemo types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser winreg winsound wsgiref xdrlib xml
xmlrpc zipapp zipfile zipimport zlib zoneinfo
bpy gdb js lldb micropip pyodide sublime sublime_plugin uwsgi`

// pythonTools are run or loaded by name, so that a project may require one and not import it.
var pythonTools = sync.OnceValue(func() source.Set {
	return source.SetOf(`aiosqlite alembic asyncpg black coverage cryptography daphne flake8 gevent gunicorn hypercorn isort jinja2 lxml
mypy nox pip psycopg psycopg2 pymysql pytest python redis ruff setuptools sphinx tox tzdata uvicorn waitress wheel whitenoise`)
})

// pythonImportNames holds well-known packages whose modules addImportNames would not guess.
var pythonImportNames = sync.OnceValue(func() map[string][]string {
	return table(`attrs:attr beautifulsoup4:bs4 biopython:bio django_cors_headers:corsheaders django_filter:django_filters
djangorestframework:rest_framework djangorestframework_simplejwt:rest_framework_simplejwt dnspython:dns faiss_cpu:faiss gitpython:git
google_api_python_client:googleapiclient grpcio:grpc grpcio_tools:grpc_tools matplotlib:mpl_toolkits,pylab mysqlclient:mysqldb
opencv_contrib_python:cv2 opencv_python:cv2 opencv_python_headless:cv2 pillow:pil protobuf:google pycryptodome:crypto
pycryptodomex:cryptodome pygobject:gi pymongo:bson,gridfs pymupdf:fitz pywin32:win32api,win32com,win32con,pywintypes
scikit_image:skimage scikit_learn:sklearn setuptools:pkg_resources`)
})

// pythonCompanions holds what common packages bring, which few projects declare again.
var pythonCompanions = sync.OnceValue(func() map[string][]string {
	return table(`aiohttp:multidict,yarl alembic:mako,sqlalchemy boto3:botocore,python_dateutil,jmespath,urllib3 celery:kombu,billiard,click
django:asgiref,sqlparse fastapi:starlette,pydantic,pydantic_core,anyio,typing_extensions flask:werkzeug,jinja2,click,itsdangerous,markupsafe,blinker
flask_migrate:alembic flask_sqlalchemy:sqlalchemy flask_wtf:wtforms httpx:httpcore,anyio,certifi,idna jinja2:markupsafe matplotlib:numpy,pillow
pandas:numpy,python_dateutil,pytz pydantic:pydantic_core,typing_extensions,annotated_types pydantic_settings:pydantic,python_dotenv
pytest:packaging,pluggy requests:urllib3,certifi,idna,charset_normalizer rich:pygments scikit_learn:numpy,scipy,joblib scipy:numpy
sphinx:docutils,jinja2,pygments sqlalchemy:typing_extensions sqlmodel:sqlalchemy,pydantic starlette:anyio typer:click,rich uvicorn:click,h11`)
})

func table(text string) map[string][]string {
	rows := map[string][]string{}
	for row := range strings.FieldsSeq(text) {
		key, values, _ := strings.Cut(row, ":")
		rows[key] = strings.Split(values, ",")
	}
	return rows
}

func normalName(distribution string) string {
	return strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(distribution), "-", "_"), ".", "_")
}

// addImportNames adds the names by which a package may be imported: python-dateutil
// as dateutil, PyYAML as yaml, google-cloud-storage as google.
func addImportNames(names source.Set, distribution string) {
	name := normalName(distribution)
	parts := strings.Split(name, "_")
	guesses := []string{
		name, strings.Join(parts, ""), strings.Join(parts[1:], "_"), strings.Join(parts[1:], ""), strings.Join(parts[:len(parts)-1], "_"),
		strings.TrimPrefix(name, "py"), strings.TrimSuffix(name, "py"), strings.TrimRight(name, "0123456789"), parts[0],
	}
	if len(parts) > 1 && parts[0] == "django" {
		guesses = append(guesses, parts[1], "dj"+parts[1])
	}
	for _, guess := range append(guesses, pythonImportNames()[name]...) {
		names[guess] = true
	}
	delete(names, "")
}
