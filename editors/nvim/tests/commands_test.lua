-- Hover, a quick fix, a code lens, and the commands under :Versicode.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

t.project({
  ["requirements.txt"] = { "numpy==1.26.4", "acme==1.0" },
  ["app.py"] = { "import numpy as np", "é = np.float(1)", "np.trapezoid([é])", "import acme" },
  ["totals.py"] = { "import numpy as np", "é = np.NaN", 'np.lookfor("sum")' },
})
t.load_plugin()
vim.lsp.config("versicode", { init_options = { autoSync = false } })

local function close_other_windows(buffer)
  vim.cmd("silent only")
  vim.api.nvim_set_current_buf(buffer)
end

local function quickfix()
  return vim.tbl_map(function(item)
    local file = vim.fs.basename(vim.api.nvim_buf_get_name(item.bufnr))
    return ("%s:%d:%d %s"):format(file, item.lnum, item.col, item.type)
  end, vim.fn.getqflist())
end

local function expect_completion(line, wanted)
  t.expect("completion of " .. line, function()
    return table.concat(vim.fn.getcompletion("Versicode " .. line, "cmdline"), " ")
  end, wanted)
end

local code = t.open("app.py")
t.expect_marks("marks", code, { "no-data acme", "not-yet-added trapezoid", "removed float" })

vim.fn.cursor(3, 5)
vim.lsp.buf.hover()
t.expect("a hover", t.screen, "numpy%.trapezoid.*2%.0")
close_other_windows(code)

vim.cmd("Versicode explain")
t.expect("why the name at the cursor has a finding", function()
  return t.text(0)
end, "the module `numpy`.*numpy 1%.26%.4.*not%-yet%-added")
close_other_windows(code)

vim.cmd("Versicode history")
t.expect("the history at the cursor", function()
  return vim.bo.filetype .. t.text(0)
end, "^markdown.*numpy%.trapezoid.*2%.0")
vim.cmd("Versicode history numpy.asscalar")
t.expect("the history of a name", t.screen, "numpy%.asscalar.*1%.23")
close_other_windows(code)

vim.cmd("Versicode history no.such.name")
t.expect("an error of the server", t.said, "versicode: no known library")

vim.fn.cursor(2, #"é = np.fl")
t.choose("`float`")
vim.lsp.buf.code_action()
t.expect("a quick fix", t.screen, "é = float%(1%)")

vim.cmd("Versicode")
t.expect("the status", t.screen, "Pins: requirements.txt.*numpy==1.26.4.*1 unchecked.*acme")
close_other_windows(code)

expect_completion("mi", "^migrate$")
expect_completion("migrate ", "^numpy$")
expect_completion("migrate numpy 2.0", "2%.0%.2")
expect_completion("sync a", "^acme$")
expect_completion("eval sam", "^sample= samples=$")

vim.cmd("Versicode impact numpy 2.0.2")
t.expect("the impact in the quickfix list", quickfix, { "totals.py:2:9 E", "totals.py:3:4 E" })
close_other_windows(code)

vim.fn.setqflist({}, "f")
local pins = t.open("requirements.txt")
local client = vim.lsp.get_clients({ name = "versicode" })[1]
local lens
t.expect("a lens on the pin", function()
  local document = { textDocument = { uri = vim.uri_from_bufnr(pins) } }
  local answer = client:request_sync("textDocument/codeLens", document, 10000, pins)
  lens = vim.tbl_get(answer or {}, "result", 1, "command")
  return lens and lens.command or ""
end, "versicode.impact")
client:exec_cmd(lens)
t.expect("the lens fills the quickfix list", function()
  return table.concat(quickfix(), " ")
end, "totals.py:2:9 E")
close_other_windows(code)

t.choose("numpy", "^2%.0%.2")
vim.cmd("Versicode migrate")
t.expect("a preview", t.screen, "%+é = np.nan")
assert(t.text(pins):find("numpy==1.26.4"), "the preview changed the pin")

vim.api.nvim_buf_set_lines(code, -1, -1, true, { "np.Inf" })
vim.cmd.normal(vim.keycode("<CR>"))
t.expect("a new preview after an edit", t.screen, "%+np.inf")
vim.cmd.normal(vim.keycode("<CR>"))
t.expect("a migration", t.said, "changed 3 files")
t.expect("what is left", quickfix, { "totals.py:3:4 E" })
vim.cmd("silent wall")
t.expect(
  "the migrated files",
  function()
    return { vim.fn.readfile("totals.py"), vim.fn.readfile("requirements.txt") }
  end,
  { { "import numpy as np", "é = np.nan", 'np.lookfor("sum")' }, { "numpy==2.0.2", "acme==1.0" } }
)
close_other_windows(code)

vim.cmd("Versicode restart")
assert(vim.lsp.get_clients({ bufnr = code, name = "versicode" })[1] ~= nil, "not attached again")
vim.api.nvim_buf_set_lines(code, -1, -1, true, { "np.NaN" })
t.expect_marks("marks after a restart", code, { "no-data acme", "removed NaN" })
t.expect("the old server has gone", function()
  return { client:is_stopped(), #vim.lsp.get_clients({ name = "versicode" }) }
end, { true, 1 })

vim.cmd("Versicode frobnicate")
t.expect("an unknown command", t.said, "there is no command `frobnicate`")
