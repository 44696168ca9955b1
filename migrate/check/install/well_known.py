"""The packages that `--install` may add where an app imports them and its manifest omits them.

An import's name says nothing of who owns that name in a public index, so no other is ever added.
Each of these is a widely used package, and is imported by public LangGraph apps.
"""

from codemods.knowledge.packages.pypi import releases
from equivalence.discovery.distributions import RENAMED

_NAMED_AS_IMPORTED = """
    aiofiles aiohttp aiosqlite alembic anthropic anyio apscheduler arxiv asgiref asyncpg bcrypt
    boto3 botocore cachetools celery certifi chainlit chardet chromadb click cohere colorama
    cryptography datasets ddgs deepagents django duckduckgo-search elasticsearch exa-py fastapi
    fastmcp filetype flask flask-cors google-cloud-bigquery google-cloud-storage gradio grandalf
    graphviz groq httpx httpx-sse huggingface-hub ipython jinja2 joblib jsonschema langfuse
    langsmith litellm loguru lxml markdown matplotlib mcp mistralai mlflow motor msal neo4j
    nest-asyncio networkx nltk numexpr numpy ollama openai openpyxl orjson packaging pandas
    passlib pdfplumber pgvector pinecone playwright plotly prometheus-client psutil psycopg
    psycopg-pool pyarrow pydantic pydantic-core pydantic-settings pymilvus pymongo pymysql pypdf
    pypdf2 pytest pytz qdrant-client redis reportlab requests rich scipy seaborn
    sentence-transformers slowapi sqlalchemy sqlmodel sqlparse sse-starlette starlette streamlit
    structlog supabase tabulate tenacity tiktoken toml torch tqdm transformers truststore twilio
    typer typing-extensions urllib3 uvicorn websockets wikipedia yfinance
"""
PYTHON_PACKAGES = frozenset({*_NAMED_AS_IMPORTED.split(), *RENAMED.values(), *releases()})

_NODE_NAMES = """
    axios chalk cheerio cors dotenv express fastify langchain langsmith lodash openai pg uuid ws zod
"""
NODE_PACKAGES = frozenset(_NODE_NAMES.split())
# npm lets only a scope's owner publish in it.
NODE_SCOPES = ("@langchain/", "@modelcontextprotocol/", "@anthropic-ai/")


def is_well_known_for_node(package: str) -> bool:
    return package in NODE_PACKAGES or package.startswith(NODE_SCOPES)
