-- What the tests share. Each runs as: nvim --clean -n --headless -l TEST path/to/versicode
local M = { messages = {} }

local binary = vim.fn.fnamemodify(assert(arg[1], "give the path of versicode"), ":p")
M.plugin = vim.fn.fnamemodify(arg[0], ":p:h:h")
vim.env.PATH = vim.fs.dirname(binary) .. ":" .. vim.env.PATH
vim.env.VIRTUAL_ENV, vim.env.CONDA_PREFIX = nil, nil
vim.env.VERSICODE_CACHE_DIR = vim.fn.tempname()
vim.env.XDG_CONFIG_HOME = vim.fn.tempname()

function vim.notify(message)
  table.insert(M.messages, message)
end

function M.load_plugin()
  vim.opt.runtimepath:prepend(M.plugin)
  vim.cmd.runtime("plugin/versicode.lua")
end

-- Makes a project with these files, and goes there.
function M.project(files)
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder, "p")
  vim.fn.chdir(folder)
  for name, lines in pairs(files) do
    vim.fn.writefile(lines, name)
  end
end

function M.open(name)
  vim.cmd.edit(name)
  return vim.api.nvim_get_current_buf()
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, true), "\n")
end

-- The text of every window.
function M.screen()
  local buffers = vim.tbl_map(vim.api.nvim_win_get_buf, vim.api.nvim_list_wins())
  return table.concat(vim.tbl_map(M.text, buffers), "\n")
end

function M.said()
  return table.concat(M.messages, "\n")
end

-- Waits until `look` gives the wanted table, or a text that matches the wanted pattern.
function M.expect(step, look, wanted)
  local arrived = vim.wait(tonumber(vim.env.PATIENCE_MS) or 180000, function()
    if type(wanted) == "string" then
      return look():find(wanted) ~= nil
    end
    return vim.deep_equal(look(), wanted)
  end, 20)
  assert(arrived, ("%s: got %s\nMessages: %s"):format(step, vim.inspect(look()), M.said()))
  io.write("ok: ", step, "\n")
end

function M.expect_marks(step, buffer, wanted)
  M.expect(step, function()
    local found = vim.tbl_map(function(mark)
      local line = vim.api.nvim_buf_get_lines(buffer, mark.lnum, mark.lnum + 1, false)[1] or ""
      return mark.code .. " " .. line:sub(mark.col + 1, mark.end_col)
    end, vim.diagnostic.get(buffer))
    table.sort(found)
    return found
  end, wanted)
end

-- Answers the next lists with the first entry that matches each pattern in turn.
function M.choose(...)
  local patterns = { ... }
  function vim.ui.select(items, options, chosen)
    local pattern = assert(table.remove(patterns, 1), "an unexpected question")
    table.insert(M.messages, options.prompt)
    local labels = vim.tbl_map(options.format_item or tostring, items)
    for index, label in ipairs(labels) do
      if label:find(pattern) then
        return chosen(items[index], index)
      end
    end
    error(pattern .. " is not in " .. vim.inspect(labels))
  end
end

return M
