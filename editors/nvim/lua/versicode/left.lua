--- The quickfix list of what migrations have left. It mirrors the server's diagnostics.
local server = require("versicode.server")
local ui = require("versicode.ui")

local M = {}

local TITLE = "Left after the migration"

--- The id of the quickfix list. It is kept up to date even while another list is shown.
---@type integer?
local list

---@return vim.quickfix.entry[]
local function items()
  local marks = vim.tbl_filter(function(mark)
    return mark.source == "versicode" and vim.tbl_get(mark, "user_data", "lsp", "data", "left")
  end, vim.diagnostic.get())
  return vim.diagnostic.toqflist(vim.tbl_map(function(mark)
    return vim.tbl_extend("force", mark, { message = ("%s [%s]"):format(mark.message, mark.code) })
  end, marks))
end

---@return boolean
local function has_list()
  return list ~= nil and vim.fn.getqflist({ id = list }).id == list
end

local function refresh()
  if has_list() then
    -- "u" keeps the selected entry, so that :cnext goes on from there.
    vim.fn.setqflist({}, "u", { id = list, items = items() })
  end
end

--- Takes the newest quickfix list as ours.
local function adopt()
  list = vim.fn.getqflist({ id = 0 }).id
  local is_due = false
  vim.api.nvim_create_autocmd("DiagnosticChanged", {
    group = vim.api.nvim_create_augroup("versicode.left", {}),
    callback = function()
      -- Many files change at once, and the list is made once for them all.
      if not is_due then
        is_due = true
        vim.schedule(function()
          is_due = false
          refresh()
        end)
      end
    end,
  })
end

--- Starts with a migration's own findings, since its diagnostics come a moment later.
---@param findings versicode.Finding[]
---@param client vim.lsp.Client
function M.follow(findings, client)
  ui.list(TITLE, findings, client.offset_encoding)
  adopt()
end

function M.show()
  if server.client() or server.start() then
    vim.fn.setqflist({}, " ", { title = TITLE, items = items() })
    adopt()
    vim.cmd("botright copen")
  end
end

function M.dismiss()
  server.run("dismiss", {}, function()
    ui.say("what migrations have left is dismissed.")
  end)
end

return M
