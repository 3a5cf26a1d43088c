-- Evaluates stand-in assistants, and sees that their reports differ.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")
local stand_in = dofile(vim.fs.dirname(arg[0]) .. "/stand_in.lua")

t.project({
  ["requirements.txt"] = { "numpy==1.26.4" },
  ["app.py"] = { "import numpy as np", "private = np.float(1)" },
})
t.load_plugin()
local code = t.open("app.py")
local tasks = " tasks=" .. vim.fn.fnameescape(stand_in.tasks_file)

vim.cmd("Versicode eval")
t.expect("no assistant", t.said, "no running language server offers inline completions")
vim.cmd("Versicode eval sample=many")
t.expect("a bad option", t.said, "cannot read `sample=many`")

local sent = {}
for _, name in ipairs({ "right", "outdated", "failing", "signed-out", "silent" }) do
  sent[name] = stand_in.start(name)
end
t.expect("the assistants are offered", function()
  return { #vim.fn.getcompletion("Versicode eval provider=", "cmdline") }
end, { 5 })

local function expect_report(step, pattern)
  t.expect(step, t.screen, pattern)
  local page = t.text(0):match("Report: ([^\n]+)")
  assert(vim.fn.filereadable(page) == 1, "there is no page at " .. page)
  vim.cmd.normal("q")
end

t.choose("^right$", "Start")
vim.cmd("Versicode eval" .. tasks)
expect_report("a right assistant", "EM@1 +100%.0.*verdicts: 2 valid%.")
t.expect("the cost was said first", t.said, "makes 2 requests to right")

vim.cmd("Versicode! eval provider=outdated" .. tasks)
expect_report("an outdated assistant", "EM@1 +0%.0.*verdicts: 2 removed%.")

vim.cmd("Versicode! eval provider=failing" .. tasks)
t.expect("a failing assistant", t.screen, "failed to give 2 completions.*out of order")
assert(not t.screen():find("EM@1"), "failures were scored")
vim.cmd.normal("q")

vim.cmd("Versicode! eval provider=signed-out" .. tasks)
expect_report("being signed out stops the run", "stopped early: not signed in")

vim.cmd("Versicode! eval provider=silent timeout=1" .. tasks)
expect_report("a timeout is a failure", "failed to give 2 completions")

vim.cmd("Versicode! eval provider=silent timeout=600" .. tasks)
t.expect("a request is waiting", function()
  return { vim.tbl_count(sent.silent) }
end, { 3 })
vim.cmd("Versicode cancel")
t.expect("a run is cancelled", t.said, "cancelled")

vim.cmd("Versicode! eval provider=right sample=3")
expect_report("the starter suite", "3 tasks, 3 answers.*model%-written")

for _, texts in pairs(sent) do
  assert(not vim.inspect(texts):find("private"), "the user's file was sent")
end
assert(not vim.bo[code].modified, "the user's file was changed")
t.expect("no scratch buffer is left", vim.api.nvim_list_bufs, { code })
