--- Moving to another release: what it would break, the migration, and the way back.
local left = require("versicode.left")
local server = require("versicode.server")
local ui = require("versicode.ui")

local M = {}

--- The pinned libraries that have a history, with those that the project names itself first.
---@param status versicode.Status
---@return versicode.Library[]
function M.known_libraries(status)
  local direct, indirect = {}, {}
  for _, library in ipairs(status.libraries) do
    if #library.releases > 0 then
      table.insert(library.isDirect and direct or indirect, library)
    end
  end
  return vim.list_extend(direct, indirect)
end

---@param library versicode.Library
---@param chosen fun(name: string, release: string)
local function pick_release(library, chosen)
  vim.ui.select(library.releases, {
    prompt = "Release of " .. library.name,
    format_item = function(release)
      return release == library.release and release .. " (current)" or release
    end,
  }, function(release)
    if release then
      chosen(library.name, release)
    end
  end)
end

--- Asks for a library, unless `name` gives it, and for one of its releases.
---@param uri string
---@param name? string
---@param chosen fun(name: string, release: string)
local function pick(uri, name, chosen)
  server.run("status", { uri = uri }, function(status)
    local libraries = vim.tbl_filter(function(library)
      return not name or library.name == name:lower():gsub("[-_.]+", "-")
    end, M.known_libraries(status))
    if #libraries == 0 then
      local subject = name and name .. " is not a pinned library" or "there is no pinned library"
      return ui.complain(subject .. " with known releases. See :Versicode status")
    elseif name then
      return pick_release(libraries[1], chosen)
    end
    vim.ui.select(libraries, {
      prompt = "Library",
      format_item = function(library)
        return library.name .. library.specifier
      end,
    }, function(library)
      if library then
        pick_release(library, chosen)
      end
    end)
  end)
end

--- Fills the quickfix list with what a release would break.
---@param argument { uri: string, library: string, release?: string }
function M.list_impact(argument)
  server.run("impact", argument, function(impact, client)
    ui.list(impact.message, impact.findings, client.offset_encoding)
    ui.say(impact.message)
  end)
end

---@param words string[] A library and a release, as far as the user gave them.
function M.impact(words)
  local uri = server.uri()
  local function list(library, release)
    M.list_impact({ uri = uri, library = library, release = release })
  end
  if words[1] then
    list(unpack(#words == 1 and vim.split(words[1], "==") or words))
  else
    pick(uri, nil, list)
  end
end

---@class versicode.MigrationRequest
---@field uri string
---@field to string[]
---@field unsafeFixes? boolean

---@param migration versicode.Migration
---@param client vim.lsp.Client
local function announce(migration, client)
  local lines = vim.list_extend({ migration.message }, migration.notes)
  if migration.applied then
    table.insert(lines, ":wall saves the changed buffers, and :Versicode undo takes it all back.")
  end
  if #migration.left + #migration.unchecked > 0 then
    left.follow(migration.left, client)
  end
  ui.say(table.concat(lines, "\n"), #migration.unchecked > 0 and vim.log.levels.WARN or nil)
end

---@param migration versicode.Migration
---@return string
local function preview_text(migration)
  local lines = { migration.message, "<CR> applies it, q closes this preview." }
  vim.list_extend(lines, migration.notes)
  local comments = "# " .. table.concat(lines, "\n# ") .. "\n\n"
  if #migration.left == 0 then
    return comments .. migration.diff
  end
  local findings = vim.tbl_map(ui.describe, migration.left)
  return ("%s%s\n# Left to fix:\n# %s"):format(
    comments,
    migration.diff,
    table.concat(findings, "\n# ")
  )
end

--- Another plugin may change a file as it is loaded, as those for notebooks do. So the server must
--- see each buffer before it makes the edit.
---@param migration versicode.Migration
---@param client vim.lsp.Client
local function load_files(migration, client)
  for _, file in ipairs(migration.files) do
    local buffer = vim.uri_to_bufnr(file.uri)
    vim.fn.bufload(buffer)
    vim.lsp.buf_attach_client(buffer, client.id)
  end
end

---@param request versicode.MigrationRequest
---@param migration versicode.Migration
---@param client vim.lsp.Client
local function preview(request, migration, client)
  if migration.unsafeFixes > 0 and not request.unsafeFixes then
    local note = ":Versicode! migrate %s includes the unsafe fixes."
    table.insert(migration.notes, note:format(table.concat(request.to, " ")))
  end
  if #migration.files == 0 and #migration.left == 0 then
    return announce(migration, client)
  end
  local buffer = ui.show("migration", preview_text(migration), "diff")
  vim.keymap.set("n", "<CR>", function()
    vim.api.nvim_buf_delete(buffer, { force = true })
    load_files(migration, server.client() or client)
    local agreed = vim.tbl_extend("force", request, { apply = true, id = migration.id })
    server.run("migrate", agreed, function(latest, latest_client)
      if latest.id == migration.id then
        return announce(latest, latest_client)
      end
      ui.say("the files have changed, so this is a new preview.", vim.log.levels.WARN)
      preview(request, latest, latest_client)
    end)
  end, { buffer = buffer, desc = "Apply the migration" })
end

---@param argument { id?: string }
function M.undo(argument)
  server.run("undo", argument, function(undone)
    local level = #undone.kept > 0 and vim.log.levels.WARN or nil
    ui.say(undone.message .. "\n:wall saves the changed buffers.", level)
  end)
end

---@param request versicode.MigrationRequest
function M.preview_migration(request)
  server.run("migrate", request, function(migration, client)
    preview(request, migration, client)
  end)
end

---@param words string[] Pins, or a library and a release as far as the user gave them.
---@param unsafe_fixes boolean
function M.migrate(words, unsafe_fixes)
  local uri = server.uri()
  local function to_release(library, release)
    local to = { library .. "==" .. release }
    M.preview_migration({ uri = uri, to = to, unsafeFixes = unsafe_fixes })
  end
  if words[1] and words[1]:find("[<>=]") then
    M.preview_migration({ uri = uri, to = words, unsafeFixes = unsafe_fixes })
  elseif #words > 2 then
    ui.complain("give several libraries as pins, as in numpy==2.0.2 pandas==2.2.3")
  elseif words[2] then
    to_release(words[1], words[2])
  else
    pick(uri, words[1], to_release)
  end
end

return M
