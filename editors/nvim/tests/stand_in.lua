-- A language server inside Neovim that answers the test tasks as its name says.
local tasks_file = vim.fn.fnamemodify(arg[0], ":p:h:h:h") .. "/tests/tasks.json"
local tasks = vim.json.decode(table.concat(vim.fn.readfile(tasks_file)))

-- Like Copilot's, the suggestion takes in the whole line and repeats what is there.
local function suggest(name, text, position)
  local task = vim.iter(tasks):find(function(one)
    return text:find(one.description, 1, true) and text:find("2.0.2", 1, true)
  end)
  local line = vim.split(text, "\n")[position.line + 1]
  local cursor = vim.str_byteindex(line, "utf-16", position.character)
  local answer = task and task.stand_ins[name] or "pass"
  local last = { line = position.line, character = vim.str_utfindex(line, "utf-16") }
  return {
    insertText = line:sub(1, cursor) .. answer .. line:sub(cursor + 1),
    range = { start = { line = position.line, character = 0 }, ["end"] = last },
  }
end

-- Starts it, and gives the texts that it is sent, by URI.
local function start(name)
  local texts, count = {}, 0
  local function request(method, params, reply)
    if method == "initialize" then
      reply(nil, { capabilities = { inlineCompletionProvider = true, textDocumentSync = 1 } })
    elseif method ~= "textDocument/inlineCompletion" then
      reply(nil, nil)
    elseif name == "failing" then
      reply({ code = -32603, message = "the stand-in is out of order" })
    elseif name == "signed-out" then
      reply({ code = 1000, message = "not signed in" })
    elseif name ~= "silent" then
      reply(nil, { items = { suggest(name, texts[params.textDocument.uri], params.position) } })
    end
    count = count + 1
    return true, count
  end
  vim.lsp.start({
    name = name,
    cmd = function(dispatchers)
      local function notify(method, params)
        if method == "textDocument/didOpen" then
          texts[params.textDocument.uri] = params.textDocument.text
        elseif method == "exit" then
          dispatchers.on_exit(0, 0)
        end
        return true
      end
      local function no()
        return false
      end
      return { request = request, notify = notify, is_closing = no, terminate = no }
    end,
  }, { attach = false })
  return texts
end

return { start = start, tasks_file = tasks_file }
