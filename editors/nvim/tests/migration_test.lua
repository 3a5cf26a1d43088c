-- A migration with no file open: a notebook, the list of what is left, and the way back.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

local frame = "import pandas as pd\nsales = pd.DataFrame()\n"
local cells = vim.tbl_map(function(source)
  return { cell_type = "code", source = source }
end, { frame, "sales.iteritems()", "pd.Float64Index" })
local files = {
  ["requirements.txt"] = { "pandas==1.5.3" },
  ["versicode.toml"] = { 'rules = { broken-dependency = "ignore" }' },
  ["report.py"] = vim.split(frame .. "rows = sales.iteritems()\nsales.corr()", "\n"),
  ["kinds.py"] = { "import pandas as pd", "kind = pd.Int64Index" },
  ["study.ipynb"] = { vim.json.encode({ nbformat = 4, cells = cells }) },
}
t.project(files)
t.load_plugin()

local function expect_left(step, wanted)
  t.expect(step, function()
    local found = vim.tbl_map(function(item)
      local file = vim.fs.basename(vim.api.nvim_buf_get_name(item.bufnr))
      return ("%s:%s"):format(file, item.text:match("^cell %d+") or item.lnum)
    end, vim.fn.getqflist())
    table.sort(found)
    return found
  end, wanted)
end

local function migrate()
  t.messages = {}
  vim.cmd("Versicode migrate pandas 2.2.3")
  t.expect(
    "a preview",
    t.screen,
    "changes 3 files and leaves 3 findings.*%+sales.items%(%).*kinds.py:2"
  )
  vim.cmd.normal(vim.keycode("<CR>"))
  t.expect("a migration", t.said, "changed 3 files.*:Versicode undo")
  vim.cmd("cclose")
end

vim.cmd("Versicode impact pandas 2.2.3")
t.expect("a change of behaviour in the forecast", t.screen, "sales.corr[^\n]*changed%-behaviour")
vim.cmd("cclose")

migrate()
expect_left("what is left", { "kinds.py:2", "report.py:4", "study.ipynb:cell 3" })
vim.cmd("silent wall")
t.expect("the notebook", function()
  return vim.fn.readfile("study.ipynb")
end, { (files["study.ipynb"][1]:gsub("iteritems", "items")) })

local report = t.open("report.py")
vim.api.nvim_buf_set_lines(report, 2, 3, true, { "# By name", "columns = sales.items()" })
expect_left("the list follows an edit", { "kinds.py:2", "report.py:5", "study.ipynb:cell 3" })

vim.cmd("Versicode undo")
t.expect("an undo", t.said, "is undone%. Your later edits in report.py are kept")
vim.cmd("silent wall")
files["report.py"] =
  vim.split(frame .. "# By name\ncolumns = sales.iteritems()\nsales.corr()", "\n")
for name, lines in pairs(files) do
  assert(vim.deep_equal(vim.fn.readfile(name), lines), name .. " is not restored")
end
expect_left("nothing is left", {})

migrate()
vim.cmd("silent wall")
vim.cmd("silent %bwipeout")
vim.cmd("Versicode restart")
vim.fn.setqflist({}, "f")
vim.cmd("Versicode left")
expect_left("the list after a restart", { "kinds.py:2", "report.py:5", "study.ipynb:cell 3" })
vim.cmd("cclose")

vim.fn.writefile({ "import pandas as pd", "kind = pd.Index" }, "kinds.py")
expect_left("a fix on disk", { "report.py:5", "study.ipynb:cell 3" })

report = t.open("report.py")
t.expect("the server has the buffer", function()
  return { #vim.lsp.get_clients({ bufnr = report }) }
end, { 1 })
vim.fn.cursor(5, #"sales.co")
t.choose("numeric_only")
vim.lsp.buf.code_action()
t.expect("the fix for a change of behaviour", t.screen, "sales.corr%(numeric_only=True%)")
expect_left("a fix in a buffer", { "study.ipynb:cell 3" })

vim.cmd("Versicode dismiss")
expect_left("the rest is dismissed", {})
