--- Shows the progress of the user's commands on the command line, since Neovim shows none itself.
local M = {}

local PREFIX = "versicode.nvim/"

--- A token that tells a command's progress from that of background work.
---@return string
function M.token()
  return ("%s%d"):format(PREFIX, vim.uv.hrtime())
end

---@type lsp.Handler
function M.handler(problem, params, context)
  vim.lsp.handlers["$/progress"](problem, params, context)
  if not vim.startswith(tostring(params.token), PREFIX) or vim.fn.mode(1) ~= "n" then
    return
  end
  local work = params.value
  local step = type(work.message) == "string" and ": " .. work.message or ""
  local text = work.kind == "end" and "" or work.title .. step .. " (:Versicode cancel stops it)"
  vim.api.nvim_echo({ { vim.fn.strcharpart(text, 0, vim.v.echospace) } }, false, {})
end

return M
