--- `:checkhealth versicode`.
local inline = require("versicode.inline")
local project = require("versicode.project")
local server = require("versicode.server")

local M = {}

local function check_program()
  local cmd, problem = vim.lsp.config.versicode.cmd, server.program_problem()
  if problem then
    vim.health.error(problem)
  elseif type(cmd) == "table" then
    local ran = vim.system({ cmd[1], "--version" }, { text = true }):wait(60000)
    if ran.code == 0 then
      vim.health.ok(("%s at %s"):format(vim.trim(ran.stdout), vim.fn.exepath(cmd[1])))
    else
      vim.health.error(("`%s --version` failed: %s"):format(cmd[1], ran.stderr))
    end
  end
end

local function check_project()
  if not server.client() then
    return vim.health.info("The server is not running. It starts with a Python file or a pin file.")
  end
  -- The current buffer is the health report, so the user's file is the alternate one.
  local file = vim.fn.bufnr("#")
  local uri = file > 0 and vim.api.nvim_buf_call(file, server.uri) or server.uri()
  local status = server.status_now(uri, 60000)
  if not status then
    return vim.health.error("The server does not answer.", "See :Versicode log")
  elseif #status.pinFiles == 0 then
    vim.health.warn(project.describe_pins(status), "Only installed libraries are checked.")
  else
    vim.health.ok(project.describe_pins(status))
  end
  vim.health.info(
    ("Python %s, environment: %s"):format(status.python, status.environment or "none")
  )
  for _, library in ipairs(status.unchecked) do
    vim.health.warn(library.name .. ": " .. library.reason, "Try :Versicode sync " .. library.name)
  end
end

function M.check()
  vim.health.start("Program")
  check_program()
  vim.health.start("Project")
  check_project()
  vim.health.start("Assistants for :Versicode eval")
  local providers = inline.providers()
  for _, client in ipairs(providers) do
    vim.health.ok(client.name)
  end
  if #providers == 0 then
    vim.health.info("No running language server offers inline completions.")
  end
end

return M
