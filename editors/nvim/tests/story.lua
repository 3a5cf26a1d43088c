-- Opens a project in Neovim, edits its pin in a buffer and on disk, and watches the marks change.
-- Run: nvim --clean -n --headless -l editors/nvim/tests/story.lua path/to/versicode

local binary = vim.fn.fnamemodify(assert(arg[1], "give the path of versicode"), ":p")
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ":p:h:h"))
vim.env.PATH = vim.fs.dirname(binary) .. ":" .. vim.env.PATH
vim.env.VIRTUAL_ENV, vim.env.CONDA_PREFIX = nil, nil

local project = vim.fn.tempname()
vim.fn.mkdir(project, "p")
vim.env.VERSICODE_CACHE_DIR = project .. "/.cache"
vim.fn.chdir(project)
vim.fn.writefile({ "numpy==1.26.4" }, "requirements.txt")
vim.fn.writefile({ "import numpy as np", "", "é = np.float(1)", "np.trapezoid([é])" }, "app.py")
vim.fn.writefile({ "Nothing to do with pins." }, "notes.txt")

local function open(name)
  vim.cmd.edit(name)
  return vim.api.nvim_get_current_buf()
end

local function marks(buffer)
  local found = vim.tbl_map(function(mark)
    local text = vim.api.nvim_buf_get_text(buffer, mark.lnum, mark.col, mark.lnum, mark.end_col, {})
    return mark.code .. " " .. text[1]
  end, vim.diagnostic.get(buffer))
  table.sort(found)
  return found
end

local function expect(step, buffer, wanted)
  local arrived = vim.wait(60000, function()
    return vim.deep_equal(marks(buffer), wanted)
  end, 20)
  assert(arrived, step .. ": the marks are " .. vim.inspect(marks(buffer)))
  io.write("ok: ", step, "\n")
end

local function message(buffer, line)
  return vim.diagnostic.get(buffer, { lnum = line - 1 })[1].message
end

vim.lsp.enable("versicode")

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
