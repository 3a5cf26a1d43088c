-- Opens a project, edits its pin in a buffer and on disk, and watches the marks change.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")
local open, expect = t.open, t.expect_marks

t.project({
  ["requirements.txt"] = { "numpy==1.26.4" },
  ["app.py"] = { "import numpy as np", "", "é = np.float(1)", "np.trapezoid([é])" },
  ["notes.txt"] = { "Nothing to do with pins." },
})
t.load_plugin()

local function message(buffer, line)
  return vim.diagnostic.get(buffer, { lnum = line - 1 })[1].message
end

local code = open("app.py")
expect("marks for the pin", code, { "not-yet-added trapezoid", "removed float" })
assert(message(code, 3):find("1.24", 1, true), message(code, 3))
assert(message(code, 4):find("2.0", 1, true), message(code, 4))

vim.fn.writefile({ "numpy==1.23.5" }, "requirements.txt")
expect("a pin changed on disk", code, { "deprecated float", "not-yet-added trapezoid" })

local pins = open("requirements.txt")
vim.api.nvim_buf_set_lines(pins, 0, -1, true, { "numpy==2.0.2", "scipy=1.11" })
expect("an unsaved pin", code, { "removed float" })
expect("a mark in the pin file", pins, { "invalid-pin scipy=1.11" })

vim.api.nvim_set_current_buf(code)
vim.api.nvim_buf_set_text(code, 2, #"é = np.float", 2, #"é = np.float", { "64" })
expect("corrected code", code, {})

vim.api.nvim_buf_delete(pins, { force = true })
expect("a discarded pin", code, { "not-yet-added trapezoid" })

local notes = open("notes.txt")
vim.wait(100)
assert(#vim.lsp.get_clients({ bufnr = notes }) == 0, "the server was attached to plain text")
assert(#vim.lsp.get_clients() == 1, "one server should have every buffer")
