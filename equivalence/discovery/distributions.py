"""The name in the package index of what an import asks for."""

# Only where the name is not the module's own. The longest matching module wins.
RENAMED = {
    "a2a": "a2a-sdk",
    "ag_ui": "ag-ui-protocol",
    "attr": "attrs",
    "azure.core": "azure-core",
    "azure.identity": "azure-identity",
    "azure.storage.blob": "azure-storage-blob",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "corsheaders": "django-cors-headers",
    "Crypto": "pycryptodome",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "decouple": "python-decouple",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "environ": "django-environ",
    "faiss": "faiss-cpu",
    "fitz": "pymupdf",
    "fpdf": "fpdf2",
    "git": "gitpython",
    "github": "pygithub",
    "google.adk": "google-adk",
    "google.api_core": "google-api-core",
    "google.auth": "google-auth",
    "google.genai": "google-genai",
    "google.generativeai": "google-generativeai",
    "google.oauth2": "google-auth",
    "google.protobuf": "protobuf",
    "googleapiclient": "google-api-python-client",
    "grpc": "grpcio",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "langgraph.checkpoint.mongodb": "langgraph-checkpoint-mongodb",
    "langgraph.checkpoint.postgres": "langgraph-checkpoint-postgres",
    "langgraph.checkpoint.redis": "langgraph-checkpoint-redis",
    "langgraph.checkpoint.sqlite": "langgraph-checkpoint-sqlite",
    "langgraph.store.postgres": "langgraph-checkpoint-postgres",
    "langgraph.store.redis": "langgraph-checkpoint-redis",
    "langgraph.store.sqlite": "langgraph-checkpoint-sqlite",
    "magic": "python-magic",
    "mcp.server.fastmcp": "mcp",
    "mem0": "mem0ai",
    "multipart": "python-multipart",
    "mysql.connector": "mysql-connector-python",
    "MySQLdb": "mysqlclient",
    "OpenSSL": "pyopenssl",
    "opentelemetry": "opentelemetry-api",
    "opentelemetry.exporter.otlp": "opentelemetry-exporter-otlp",
    "opentelemetry.sdk": "opentelemetry-sdk",
    "phoenix": "arize-phoenix",
    "PIL": "pillow",
    "pkg_resources": "setuptools",
    "pptx": "python-pptx",
    "psycopg2": "psycopg2-binary",
    "pydantic.EmailStr": "email-validator",
    "rest_framework": "djangorestframework",
    "serial": "pyserial",
    "serpapi": "google-search-results",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "socketio": "python-socketio",
    "speech_recognition": "speechrecognition",
    "tavily": "tavily-python",
    "telegram": "python-telegram-bot",
    "traceloop": "traceloop-sdk",
    "vertexai": "google-cloud-aiplatform",
    "weaviate": "weaviate-client",
    "websocket": "websocket-client",
    "whisper": "openai-whisper",
    "yaml": "pyyaml",
    "zmq": "pyzmq",
}
# Many packages share each of these, and are named for one more part of the module.
NAMESPACES = ("azure", "google", "google.cloud", "opentelemetry.instrumentation")


def provided_module(module: str) -> str:
    """Find the start of a dotted name that one package provides, such as `google.cloud.storage`."""
    parts = module.split(".")
    for length in range(len(parts), 1, -1):
        start = ".".join(parts[:length])
        if start in RENAMED or start.rpartition(".")[0] in NAMESPACES:
            return start
    return parts[0]


def distribution_of(module: str) -> str:
    start = provided_module(module)
    return RENAMED.get(start) or start.lower().replace("_", "-").replace(".", "-")
