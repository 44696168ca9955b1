// Containment: refuses network use, new processes, .env files and writes outside the scratch folders.
import { AsyncLocalStorage } from "node:async_hooks";
import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import workerThreads from "node:worker_threads";
import { exit, send } from "./channel.mjs";
import { isInside } from "./paths.mjs";
import { app, currentStack, where } from "./state.mjs";

/** The positions of the paths that each function changes. */
const WRITERS = {
  appendFile: [0], chmod: [0], chown: [0], copyFile: [1], cp: [1], lchown: [0], link: [0, 1], lutimes: [0],
  mkdir: [0], mkdtemp: [0], rename: [0, 1], rm: [0], rmdir: [0], symlink: [1], truncate: [0], unlink: [0],
  utimes: [0], writeFile: [0],
};
const READERS = ["copyFile", "cp", "open", "openAsBlob", "readFile"];
const WRITE_FLAGS = fs.constants.O_WRONLY | fs.constants.O_RDWR | fs.constants.O_CREAT | fs.constants.O_TRUNC;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1?\]?|0\.0\.0\.0)$/;
const ABSTRACT = "\0"; // Begins the name of a socket that is no file.
export const REFUSAL = "migrate check stopped";
const DEVICES = ["/dev/null", "/dev/stdout", "/dev/stderr"];

/** Set around a real model's call under `--live`, the one thing that may use the network. */
export const inModelCall = new AsyncLocalStorage();

/** Names the package that the app called, which `stub` could replace. Never LangChain's: the agents need those. */
export function culprit(trace = new Error().stack) {
  const frames = String(trace).split("\n");
  const own = frames.findIndex((frame) => where(frame));
  const called = own < 0 ? frames : frames.slice(0, own);
  const name = called.map((frame) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(frame)?.[1]).findLast(Boolean);
  return /langchain|^(zod|tsx)$/.test(name) ? undefined : name;
}

/** Reports a refusal and throws. Inside a graph it ends the process, since clients there retry for minutes. */
function stop(what) {
  const ends = currentStack().length > 0;
  send({ type: "stopped", what, where: where(), culprit: culprit(), ends });
  if (ends) exit(3);
  // LangChain does not retry an error of this name.
  throw Object.assign(new Error(`${REFUSAL} ${what}`), { name: "AbortError", code: "ECONNREFUSED" });
}

/** Runs `check` before each call of a function. `fail` turns a refusal into the failure that its callers expect. */
function before(owner, name, check, fail) {
  const original = owner[name];
  if (typeof original !== "function") return;
  const guarded = function (...args) {
    try {
      check(...args);
    } catch (error) {
      if (fail) return fail.call(this, error);
      throw error;
    }
    return original.apply(this, args);
  };
  owner[name] = Object.defineProperties(guarded, Object.getOwnPropertyDescriptors(original));
}

const rejected = (error) => Promise.reject(error);

function failToConnect(error) {
  this.connecting = true;
  setImmediate(() => this.destroy(error));
  return this;
}

function guardNetwork({ own_loopback: ownLoopback }) {
  const ownAbstractSockets = new Set();
  const isOwnSocket = (name) =>
    name.startsWith(ABSTRACT) ? ownLoopback || ownAbstractSockets.has(name) : isWritable(destination(resolve(name)));
  const stopOutsideModels = (what) => inModelCall.getStore() || stop(what);
  const isOwn = (host) => ownLoopback && LOOPBACK.test(host);
  before(net.Socket.prototype, "connect", (...args) => {
    const [first, second] = args.flat();
    const { path, host = "localhost", port } = typeof first === "object" ? first : { port: first };
    const name = typeof second === "string" ? second : host;
    const file = path || (Number.isNaN(Number(port)) && port);
    if (file ? isOwnSocket(file) : isOwn(name)) return;
    stopOutsideModels(`a connection to ${file ? file.replace(ABSTRACT, "@") : `${name}:${port}`}`);
  }, failToConnect);
  // fetch connects later, when the app's frame is no longer on the stack.
  before(globalThis, "fetch", (target) => {
    const address = String(target?.url ?? target);
    if (!/^https?:/.test(address) || !URL.canParse(address)) return;
    const { hostname, port, protocol } = new URL(address);
    if (isOwn(hostname)) return;
    stopOutsideModels(`a connection to ${hostname}:${port || (protocol === "https:" ? 443 : 80)}`);
  }, rejected);
  for (const name of ["bind", "connect", "send"]) before(dgram.Socket.prototype, name, () => stop("a UDP socket"));
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype]) {
    for (const name of Object.getOwnPropertyNames(owner).filter((key) => /^(lookup|resolve|reverse)/.test(key))) {
      before(owner, name, (host) => (name === "lookup" ? LOOPBACK.test(host) : isOwn(host)) || stopOutsideModels(`a DNS query for ${host}`));
    }
  }
  if (ownLoopback) return;
  const { listen } = net.Server.prototype;
  net.Server.prototype.listen = function (...args) {
    const name = args[0]?.path ?? args[0];
    const isSocketName = typeof name === "string" && Number.isNaN(Number(name));
    if (isSocketName && (name.startsWith(ABSTRACT) || isOwnSocket(name))) {
      this.prependOnceListener("listening", () => ownAbstractSockets.add(name));
      return listen.apply(this, args);
    }
    // Any other server only believes that it listens, so that the code after it runs.
    if (typeof args.at(-1) === "function") this.once("listening", args.at(-1));
    this.address = () => ({ address: "127.0.0.1", family: "IPv4", port: 0 });
    process.nextTick(() => this.emit("listening"));
    return this;
  };
}

function guardProcesses() {
  before(childProcess.ChildProcess.prototype, "spawn", ({ args }) => stop(`a process: ${args.join(" ")}`));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    before(childProcess, name, (command) => stop(`a process: ${command}`));
  }
  before(process, "execve", (command) => stop(`a process: ${command}`));
  before(process, "kill", (pid) => pid === process.pid || stop(`a signal to process ${pid}`));
  // A thread would have its own, unguarded, copies of these modules.
  workerThreads.Worker = function Worker() {
    stop("a worker thread");
  };
}

function asPath(target) {
  if (target instanceof URL) return fileURLToPath(target);
  return typeof target === "string" || Buffer.isBuffer(target) ? resolve(String(target)) : undefined;
}

/** Works out where a write would land, through any links, whether or not the file exists yet. */
function destination(path, hops = 40) {
  if (dirname(path) === path) return path;
  const inRealFolder = join(destination(dirname(path), hops), basename(path));
  try {
    const target = resolve(dirname(inRealFolder), fs.readlinkSync(inRealFolder));
    return hops > 0 ? destination(target, hops - 1) : target;
  } catch {
    return inRealFolder;
  }
}

const isWritable = (real) => isInside(real, app.folder) || isInside(real, app.scratch);

function checkWrite(target) {
  const path = asPath(target);
  if (path === undefined || DEVICES.includes(path)) return;
  const real = destination(path);
  if (!isWritable(real)) stop(`a write to ${real}`);
}

function checkRead(target) {
  const path = asPath(target);
  if (path === undefined || !/^\.env(\.|$)/.test(basename(path))) return;
  if (!/\.(example|sample|template)$/.test(path) && fs.existsSync(path)) stop(`a read of ${path}`);
}

function guardFiles() {
  const each = (name, check) => {
    before(fs, name, check);
    before(fs, `${name}Sync`, check);
    before(fs.promises, name, check, rejected);
  };
  for (const [name, positions] of Object.entries(WRITERS)) {
    each(name, (...args) => positions.forEach((position) => checkWrite(args[position])));
  }
  for (const name of READERS) each(name, checkRead);
  each("open", (path, flags) => {
    if (typeof flags === "number" ? flags & WRITE_FLAGS : typeof flags === "string" && /[wa+]/.test(flags)) {
      checkWrite(path);
    }
  });
  process.loadEnvFile = (path = ".env") => checkRead(path);
}

/** Installs the guards. The user's own command may start processes, and use its network namespace's loopback. */
export function contain(start = {}) {
  process.env.TMPDIR = app.scratch;
  guardNetwork(start);
  if (!start.command) guardProcesses();
  guardFiles();
  syncBuiltinESMExports();
}
