-- Installs the plugin from a git repository with this one's layout, as a new user would.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

local function run(...)
  local ran = vim.system({ ... }):wait()
  assert(ran.code == 0, ran.stderr)
end

-- A copy has the files as they are now, committed or not.
local origin = vim.fn.tempname() .. "/versicode"
vim.fn.mkdir(origin .. "/editors", "p")
run("cp", "-R", t.plugin, origin .. "/editors")
run("cp", "-R", t.plugin .. "/../../plugin", origin)
vim.env.GIT_CONFIG_GLOBAL = "/dev/null"
run("git", "-C", origin, "init")
run("git", "-C", origin, "add", ".")
run("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test")

local site = vim.fn.stdpath("data") .. "/site"
vim.opt.packpath:prepend(site)
if vim.pack then
  vim.pack.add({ "file://" .. origin }, { confirm = false, load = true })
else
  run("git", "clone", origin, site .. "/pack/test/opt/versicode")
  vim.cmd.packadd("versicode")
end

t.project({
  ["requirements.txt"] = { "numpy==1.26.4" },
  ["app.py"] = { "import numpy as np", "np.float(1)" },
})
t.expect_marks("marks without any configuration", t.open("app.py"), { "removed float" })

vim.cmd.help("versicode")
t.expect("the help", t.screen, "%*versicode%-install%*")
vim.cmd.helpclose()

-- Plugin managers make tags only for a doc folder at the top, so ours are in the repository.
local doc = origin .. "/editors/nvim/doc"
vim.cmd.helptags(doc)
t.expect("the help's tags are up to date", function()
  return vim.fn.readfile(t.plugin .. "/doc/tags")
end, vim.fn.readfile(doc .. "/tags"))

vim.cmd.checkhealth("versicode")
t.expect("the health report", t.screen, "OK versicode %d.*OK Pins: requirements.txt")
vim.cmd.bwipeout()

vim.lsp.config("versicode", { cmd = { "/no/such/versicode", "server" } })
vim.cmd("Versicode restart")
t.expect("a missing program", t.said, "`/no/such/versicode` was not found. Install it")
