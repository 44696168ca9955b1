// One entry point, so that LangChain is loaded once.
import "./delegation.cases.js";
import "./models.cases.js";
import "./providers.cases.js";
import "./state.cases.js";
import "./streams.cases.js";
import "./workers.cases.js";
