-- From an unchecked import to automatic syncing.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

-- pip finds the library in a folder, so syncing needs no network.
t.project({ ["acme.py"] = { "def found(): pass" } })
local info = "acme-1.0.dist-info"
vim.fn.mkdir(info)
vim.fn.writefile({ "Metadata-Version: 2.1", "Name: acme", "Version: 1.0" }, info .. "/METADATA")
vim.fn.writefile({ "Wheel-Version: 1.0", "Tag: py3-none-any" }, info .. "/WHEEL")
vim.fn.system({ "python3", "-m", "zipfile", "-c", "acme-1.0-py3-none-any.whl", "acme.py", info })
vim.env.PIP_NO_INDEX, vim.env.PIP_FIND_LINKS = "1", vim.fn.getcwd()

t.project({
  ["requirements.txt"] = { "acme==9.0" },
  ["app.py"] = { "import acme", "acme.lost()" },
})
-- Neovim 0.11 echoes a server's messages, where later releases notify.
vim.lsp.handlers["window/showMessage"] = function(_, params)
  vim.notify(params.message)
end
t.load_plugin()
t.choose("^Always$")

---@param pattern string
---@return integer
local function times_said(pattern)
  return select(2, t.said():gsub(pattern, ""))
end

local code = t.open("app.py")
t.expect_marks("the import is marked", code, { "no-data acme" })
assert(not vim.diagnostic.get(code)[1].message:find("db sync"), "the mark names a command")
t.expect("the offer", t.said, "no data for acme==9%.0.*automatically")
t.expect("a true failure", t.said, "Cannot sync acme==9%.0: the index has no such release")

local pins = t.open("requirements.txt")
vim.api.nvim_buf_set_lines(pins, 0, -1, true, { "acme==1.0" })
vim.cmd("silent write")
t.expect("what was read is named", t.said, "Read acme 1%.0%.")
t.expect_marks("the code is checked", code, { "unknown-api lost" })
assert(times_said("no such release") == 1, t.said())

vim.api.nvim_buf_set_lines(pins, 0, -1, true, { "acme==8.0" })
vim.cmd("Versicode sync")
t.expect("the command's failure", t.said, "Cannot sync acme==8%.0")
assert(times_said("no such release") == 2 and times_said("automatically") == 1, t.said())
