--- Asks another language server for an inline completion, in a hidden scratch buffer.
local M = {}

local METHOD = "textDocument/inlineCompletion"

--- The error with which Copilot's server answers while it is signed out.
local SIGNED_OUT = 1000

--- Gives up the request that is under way. Only one is asked at a time.
---@type fun()?
local abandon

--- The clients that offer inline completions.
---@return vim.lsp.Client[]
function M.providers()
  return vim.tbl_filter(function(client)
    return client.server_capabilities.inlineCompletionProvider
      or client.dynamic_capabilities:get(METHOD)
  end, vim.lsp.get_clients())
end

---@param question versicode.Question
---@return integer buffer
local function open_scratch(question)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, vim.fn.tempname() .. ".py")
  local lines = vim.split(question.prefix .. question.suffix, "\r?\n")
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  -- Without autocommands no other server attaches, whose findings could give the answer away.
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd("noautocmd setlocal filetype=" .. question.languageId)
  end)
  return buffer
end

--- What an item adds at the cursor. Its range may take in the text on either side, and repeat it.
---@param item lsp.InlineCompletionItem
---@param before string The cursor's line, up to the cursor.
---@param after string The rest of that line.
---@param encoding string
---@return versicode.Answer
local function insertion(item, before, after, encoding)
  local given = item.insertText
  local text = type(given) == "string" and given
    or given.value:gsub("%${%d+:?(.-)}", "%1"):gsub("%$%d+", "")
  if type(item.range) ~= "table" then
    return { text = text }
  end
  local line = before .. after
  local first = vim.str_byteindex(line, encoding, item.range.start.character, false)
  local last = vim.str_byteindex(line, encoding, item.range["end"].character, false)
  local typed, replaced = line:sub(first + 1, #before), line:sub(#before + 1, last)
  if vim.startswith(text, typed) then
    text = text:sub(#typed + 1)
  elseif typed:find("%S") then
    return { failure = "the suggestion changed the text before the cursor" }
  end
  return { text = vim.endswith(text, replaced) and text:sub(1, #text - #replaced) or text }
end

---@param client vim.lsp.Client
---@param question versicode.Question
---@param done fun(answer: versicode.Answer)
local function ask(client, question, done)
  local buffer = open_scratch(question)
  local lines = vim.split(question.prefix, "\r?\n")
  local before, after = lines[#lines], question.suffix:match("[^\r\n]*")
  local id ---@type integer?
  local is_over = false

  ---@param answer versicode.Answer
  local function finish(answer)
    if not is_over then
      is_over, abandon = true, nil
      vim.api.nvim_buf_delete(buffer, { force = true })
      done(answer)
    end
  end

  ---@type lsp.Handler
  local function receive(problem, result)
    if problem then
      return finish({ failure = problem.message, fatal = problem.code == SIGNED_OUT })
    end
    local is_readable, answer = pcall(function()
      local item = type(result) == "table" and (result.items or result)[1]
      return item and insertion(item, before, after, client.offset_encoding) or { text = "" }
    end)
    finish(is_readable and answer or { failure = "the suggestion is malformed" })
  end

  abandon = function()
    if id and client.requests[id] then
      client:cancel_request(id)
    end
    finish({ failure = "no answer in time" })
  end

  vim.lsp.buf_attach_client(buffer, client.id)
  local uri = vim.uri_from_bufnr(buffer)
  -- Copilot's server needs this notification, the version and the formatting options.
  ---@diagnostic disable-next-line: param-type-mismatch
  client.rpc.notify("textDocument/didFocus", { textDocument = { uri = uri } })
  local request = {
    textDocument = { uri = uri, version = vim.lsp.util.buf_versions[buffer] },
    position = { line = #lines - 1, character = vim.str_utfindex(before, client.offset_encoding) },
    context = { triggerKind = 1 },
    formattingOptions = { tabSize = 4, insertSpaces = true },
  }
  -- A server that runs inside Neovim may read the current buffer, which must not be the user's.
  vim.api.nvim_buf_call(buffer, function()
    vim.wo[0][0].virtualedit = "onemore"
    vim.api.nvim_win_set_cursor(0, { #lines, #before })
    id = select(2, client:request(METHOD, request, vim.schedule_wrap(receive), buffer))
  end)
end

--- Gives up an unanswered request, which the server has stopped waiting for.
function M.abandon()
  if abandon then
    abandon()
  end
end

--- Answers the server's `versicode/completion`. Neovim runs it in a coroutine.
---@async
---@param question versicode.Question
---@return versicode.Answer
function M.answer(question)
  M.abandon()
  local client = vim.lsp.get_clients({ name = question.provider.name })[1]
  if not client or client:is_stopped() then
    return { failure = question.provider.name .. " has stopped", fatal = true }
  end
  local thread = coroutine.running()
  ask(
    client,
    question,
    vim.schedule_wrap(function(answer)
      coroutine.resume(thread, answer)
    end)
  )
  return coroutine.yield()
end

return M
