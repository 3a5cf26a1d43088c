-- A repository cannot supply the program.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

t.project({
  ["requirements.txt"] = { "numpy==1.26.4" },
  ["app.py"] = { "import numpy as np", "np.float(1)" },
  ["versicode"] = { "#!/bin/sh", ": > ran" },
})
vim.fn.setfperm("versicode", "rwxr-xr-x")
local path = vim.env.PATH
vim.env.PATH = ".:" .. path
t.load_plugin()

local buffer = t.open("app.py")
t.expect("the repository's program is refused", t.said, "versicode is not run")
vim.cmd.checkhealth("versicode")
t.expect("the health report says why", t.screen, "versicode is not run")
vim.cmd.bwipeout()
vim.cmd("Versicode restart")

vim.env.PATH = path .. ":."
t.open("app.py")
t.expect_marks("the user's own program runs", buffer, { "removed float" })
assert(vim.fn.filereadable("ran") == 0, "the repository's program ran")
