--- `:Versicode eval`: the server runs the benchmark, and asks `inline` for each completion.
local inline = require("versicode.inline")
local server = require("versicode.server")
local ui = require("versicode.ui")

local M = {}

---@alias versicode.Reader fun(text: string): any Gives nil for text that is not valid.

---@type versicode.Reader
local function word(text)
  return text ~= "" and text or nil
end

---@type versicode.Reader
local function number(text)
  return tonumber(text:match("^%d+$"))
end

---@type versicode.Reader
local function flag(text)
  return ({ [""] = true, ["true"] = true, ["false"] = false })[text]
end

---@type versicode.Reader
local function path(text)
  return word(text) and vim.fs.abspath(text)
end

---@param read versicode.Reader
---@return versicode.Reader
local function list_of(read)
  return function(text)
    local parts = vim.split(text, ",")
    local values = vim.iter(parts):map(read):totable()
    return #values == #parts and values or nil
  end
end

--- The options, each with its reader and an example of its value.
---@type table<string, [versicode.Reader, string]>
local options = {
  provider = { word, "copilot" },
  tasks = { list_of(path), "tasks.json" },
  libraries = { list_of(word), "numpy,pandas" },
  kinds = { list_of(word), "token,line" },
  pinned = { flag, "true" },
  sample = { number, "30" },
  seed = { number, "1" },
  shard = { word, "1/4" },
  samples = { number, "6" },
  k = { list_of(number), "1,3" },
  execute = { flag, "true" },
  timeout = { number, "60" },
  output = { path, "report" },
  resume = { flag, "false" },
}

---@param typed string The word under the cursor.
---@return string[]
function M.complete(typed)
  local name, value = typed:match("^(%w+)=(.*)")
  local values = {}
  if not name then
    return vim.tbl_map(function(option)
      return options[option][1] == flag and option or option .. "="
    end, vim.fn.sort(vim.tbl_keys(options)))
  elseif name == "provider" then
    values = vim.tbl_map(function(client)
      return client.name
    end, inline.providers())
  elseif name == "tasks" or name == "output" then
    values = vim.fn.getcompletion(value, "file")
  end
  return vim.tbl_map(function(candidate)
    return name .. "=" .. candidate:gsub(" ", "\\ ")
  end, values)
end

---@param words string[]
---@return table? argument Nil after a complaint.
local function parse(words)
  local argument = { uri = server.uri() }
  for _, text in ipairs(words) do
    local name, value = text:match("^([^=]*)=?(.*)")
    local option = options[name]
    if not option then
      return ui.complain(("eval has no option `%s`. See :help versicode-eval"):format(name))
    end
    argument[name] = option[1](value)
    if argument[name] == nil then
      return ui.complain(("cannot read `%s`. Write it as %s=%s"):format(text, name, option[2]))
    end
  end
  return argument
end

---@param name? string
---@param chosen fun(name: string?)
local function pick_provider(name, chosen)
  local names = vim.tbl_map(function(client)
    return client.name
  end, inline.providers())
  if name and #vim.lsp.get_clients({ name = name }) == 0 then
    ui.complain(("no language server called `%s` is running."):format(name))
  elseif name or #names == 1 then
    chosen(name or names[1])
  elseif #names == 0 then
    ui.complain("no running language server offers inline completions. See :help versicode-eval")
  else
    vim.ui.select(names, { prompt = "Assistant to evaluate" }, chosen)
  end
end

---@param argument table
local function run(argument)
  server.run("evaluate", argument, function(report)
    inline.abandon()
    local footer = ("Report: %s\n<CR> opens it in a browser, q closes this."):format(report.html)
    local text = table.concat({ report.message, vim.trim(report.summary), footer }, "\n\n")
    local buffer = ui.show("evaluation", text, "")
    vim.keymap.set("n", "<CR>", function()
      local _, problem = vim.ui.open(report.html)
      if problem then
        ui.complain(problem)
      end
    end, { buffer = buffer, desc = "Open the report" })
  end)
end

---@param argument table
local function confirm(argument)
  server.run("evaluate", vim.tbl_extend("force", argument, { plan = true }), function(plan)
    local choices = plan.saved > 0 and { "Resume", "Start again", "Cancel" }
      or { "Start", "Cancel" }
    vim.ui.select(choices, { prompt = plan.message }, function(choice)
      if choice and choice ~= "Cancel" then
        run(vim.tbl_extend("force", argument, { resume = choice == "Resume" }))
      end
    end)
  end)
end

---@param words string[] Options, as in `sample=30`.
---@param is_confirmed boolean
function M.evaluate(words, is_confirmed)
  local argument = parse(words)
  if not argument then
    return
  end
  pick_provider(argument.provider, function(name)
    if name then
      local start = is_confirmed and run or confirm
      start(vim.tbl_extend("force", argument, { provider = { name = name, style = "inline" } }))
    end
  end)
end

return M
