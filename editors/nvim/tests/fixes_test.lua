-- The best-known fixes, and the words of findings and titles.
local t = dofile(vim.fs.dirname(arg[0]) .. "/support.lua")

local urls = { "from django.conf.urls import url", "", 'urlpatterns = [url("^$", print)]' }
t.project({
  ["requirements.txt"] = { "numpy==2.0.2", "matplotlib==3.5.3", "django==4.2" },
  ["alias.py"] = { "import numpy as np", "x = np.float_(1)" },
  ["area.py"] = {
    "# /// script",
    '# dependencies = ["numpy==1.26.4"]',
    "# ///",
    "import numpy as np",
    "x = np.trapezoid([1])",
  },
  ["chart.py"] = { "import matplotlib.pyplot as plt", "plt.hist(prices, normed=True)" },
  ["urls.py"] = urls,
})
vim.fn.mkdir("zoo")
vim.fn.writefile(urls, "zoo/urls.py")
t.load_plugin()

-- Applies the preferred fix of a file's one finding. Gives its message and the titles of all fixes.
local function auto_fix(name, finding, result)
  local buffer, words = t.open(name), {}
  t.expect_marks("the mark in " .. name, buffer, { finding })
  local mark = vim.diagnostic.get(buffer)[1]
  vim.fn.cursor(mark.lnum + 1, mark.col + 1)
  -- Any menu fails the test.
  t.choose()
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      table.insert(words, action.title)
      return action.isPreferred == true
    end,
  })
  t.expect("the preferred fix in " .. name, t.screen, result)
  return mark.message .. "\n" .. table.concat(words, "\n")
end

auto_fix("alias.py", "removed float_", "x = np.float64%(1%)")

local words = auto_fix("area.py", "not-yet-added trapezoid", "x = np.trapz%(%[1%]%)")
assert(not words:find("then replace"), words)

words = auto_fix("chart.py", "removed hist", "plt.hist%(prices, density=True%)")
local call = vim.pesc("`plt.hist(prices, density=True)`")
assert(words:find(("write %s\nReplace with %s"):format(call, call)), words)

auto_fix("urls.py", "removed url", "^from django.urls import re_path\n.*%[re_path%(")
