// The Node probe. It loads an app and runs its graphs; the parent process plays the models and tools.
import { serve } from "./channel.mjs";
import { coverage, watchCoverage } from "./executed.mjs";
import { contain } from "./guard.mjs";
import { importModule, load, missing, runSetup, takeOverProcess } from "./loading.mjs";
import { interceptModules, registerTypeScript } from "./modules.mjs";
import { run } from "./running.mjs";
import { app } from "./state.mjs";

const PROTOCOL = 1;

/** Makes `Math.random` repeatable, so that data which a module makes up is the same on both sides. */
function seedRandom() {
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

async function start(request) {
  if (request.protocol !== PROTOCOL) return { error: `the Node probe does not speak protocol ${request.protocol}` };
  app.configure(request);
  await registerTypeScript();
  interceptModules();
  seedRandom();
  watchCoverage({ ofBranches: Boolean(request.branches) });
  contain();
  takeOverProcess();
  return runSetup(request.setup);
}

serve({ start, load, import_module: importModule, missing, run, executed: coverage });
