--- The commands that only ask about a project, and sync.
local server = require("versicode.server")
local ui = require("versicode.ui")

local M = {}

---@param status versicode.Status
---@return string
function M.describe_pins(status)
  local files = vim.tbl_map(function(uri)
    return vim.fn.fnamemodify(vim.uri_to_fname(uri), ":~:.")
  end, status.pinFiles)
  return #files > 0 and "Pins: " .. table.concat(files, ", ") or "No pin file was found."
end

function M.status()
  ---@param status versicode.Status
  server.run("status", { uri = server.uri() }, function(status)
    local lines = {
      M.describe_pins(status),
      ("Python %s, environment: %s"):format(status.python, status.environment or "none"),
      "",
    }
    for _, library in ipairs(status.libraries) do
      if library.isDirect then
        local judged = library.release and "judged at " .. library.release or ""
        table.insert(
          lines,
          vim.trim(("%-32s %s"):format(library.name .. library.specifier, judged))
        )
      end
    end
    if #status.unchecked > 0 then
      vim.list_extend(lines, { "", #status.unchecked .. " unchecked (see :Versicode sync)" })
    end
    for _, library in ipairs(status.unchecked) do
      table.insert(lines, ("%-32s %s"):format(library.name, library.reason))
    end
    ui.show("status", table.concat(lines, "\n"), "")
  end)
end

---@param libraries string[]
function M.sync(libraries)
  local argument = { uri = server.uri(), libraries = #libraries > 0 and libraries or nil }
  server.run("sync", argument, function(synced)
    local has_failed = vim.iter(synced.libraries):any(function(library)
      return library.error ~= nil
    end)
    ui.say(synced.message, has_failed and vim.log.levels.WARN or nil)
  end)
end

--- Says why the name under the cursor has a finding or none.
function M.explain()
  local client = server.client()
  if not (client and client.attached_buffers[vim.api.nvim_get_current_buf()]) then
    return ui.complain("put the cursor in a Python file.")
  end
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
  ---@param explanation { markdown: string }
  server.run("explain", { uri = server.uri(), position = position }, function(explanation)
    ui.show("explain", explanation.markdown, "markdown")
  end)
end

--- Shows the history of a name. Without one, it takes the name under the cursor, or asks.
---@param name? string
function M.history(name)
  local uri, client = server.uri(), server.client()
  local function ask()
    vim.ui.input({ prompt = "Dotted name, such as pandas.DataFrame.append: " }, function(typed)
      if typed and vim.trim(typed) ~= "" then
        M.history(vim.trim(typed))
      end
    end)
  end
  ---@param history? { markdown: string }
  local function show(history)
    if history then
      ui.show("history", history.markdown, "markdown")
    else
      ask()
    end
  end
  if name then
    server.run("history", { uri = uri, name = name }, show)
  elseif client and client.attached_buffers[vim.api.nvim_get_current_buf()] then
    local position = vim.lsp.util.make_position_params(0, client.offset_encoding).position
    server.run("history", { uri = uri, position = position }, show)
  else
    ask()
  end
end

return M
