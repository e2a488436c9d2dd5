const { spawnSync } = require("node:child_process");
const { readFileSync } = require("node:fs");
const vm = require("node:vm");

// A file may be a script or a module, whatever its name says, since a browser or a
// bundler may be what loads it.
function parses(text) {
  try {
    vm.compileFunction(text.replace(/^#!.*/, ""));
    return true;
  } catch {
    try {
      return Boolean(new vm.SourceTextModule(text));
    } catch {
      return false;
    }
  }
}

const findings = [];
for (const path of JSON.parse(readFileSync(process.argv[1], "utf8")).files) {
  const text = readFileSync(path, "utf8").replace(/^\uFEFF/, "");
  if (!parses(text)) {
    // Only Node's command line says where a module goes wrong.
    const type = /^(import|export)\b/m.test(text) ? "module" : "commonjs";
    const { stderr } = spawnSync(process.execPath, [`--input-type=${type}`, "--check"], { input: text, encoding: "utf8" });
    const line = Number(/:(\d+)$/m.exec(stderr)?.[1] ?? 0);
    findings.push({ severity: "high", path, line, message: /^SyntaxError.*/m.exec(stderr)?.[0] ?? "SyntaxError" });
  }
}
console.log(JSON.stringify({ findings }));
