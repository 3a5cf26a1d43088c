--- Of the files that are not Python, the server hears only of notebooks and of those with pins.
---@type string[]
local other_files = {
  "requirement.*%.txt$",
  "requirement.*%.in$",
  "requirement.*%.lock$",
  "reqs.*%.txt$",
  "constraints.*%.txt$",
  "^pyproject%.toml$",
  "^versicode%.toml$",
  "^pylock.*%.toml$",
  "^uv%.lock$",
  "^uv%.toml$",
  "^pixi%.toml$",
  "^pixi%.lock$",
  "^poetry%.lock$",
  "^pdm%.lock$",
  "^pipfile$",
  "^pipfile%.lock$",
  "^setup%.cfg$",
  "environment.*%.ya?ml$",
  "conda.*%.ya?ml$",
  "^conda%-.*%.lock$",
  "%.ipynb$",
}

---@param buffer integer
---@return boolean
local function is_wanted(buffer)
  local filetype = vim.bo[buffer].filetype
  if filetype == "python" or filetype == "requirements" then
    return true
  end
  local path = vim.api.nvim_buf_get_name(buffer)
  local name = vim.fs.basename(path):lower()
  return vim.fs.basename(vim.fs.dirname(path)) == "requirements"
    or vim.iter(other_files):any(function(pattern)
      return name:match(pattern) ~= nil
    end)
end

---@param command lsp.Command
---@return table
local function without_dialogue(command)
  local argument = command.arguments[1] --[[@as table]]
  return vim.tbl_extend("force", argument, { interactive = false })
end

---@type vim.lsp.Config
return {
  cmd = { "versicode", "server" },
  filetypes = { "python", "requirements", "text", "toml", "json", "yaml", "cfg", "dosini" },
  -- The server finds each file's project itself. One server has every buffer, so that an unsaved
  -- pin reaches the code that it is for, in whichever folder that lies.
  ---@param buffer integer
  ---@param start fun(folder: string)
  root_dir = function(buffer, start)
    local server = require("versicode.server")
    if is_wanted(buffer) and (server.client() or not server.program_problem()) then
      start(vim.fn.getcwd())
    end
  end,
  ---@param client vim.lsp.Client
  ---@param config vim.lsp.ClientConfig
  ---@return boolean
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  handlers = {
    ["$/progress"] = require("versicode.progress").handler,
    ["versicode/completion"] = function(_, question)
      return require("versicode.inline").answer(question)
    end,
  },
  -- The code lenses get the quickfix list and a preview, in place of the server's plain dialogue.
  commands = {
    ["versicode.impact"] = function(command)
      require("versicode.upgrade").list_impact(without_dialogue(command))
    end,
    ["versicode.undo"] = function(command)
      require("versicode.upgrade").undo(without_dialogue(command))
    end,
    ["versicode.migrate"] = function(command)
      require("versicode.upgrade").preview_migration(without_dialogue(command))
    end,
  },
}
