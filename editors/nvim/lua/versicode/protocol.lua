--- The parts of the server's answers that the plugin reads. See docs/protocol.md.
---@meta

---@class versicode.Library
---@field name string
---@field specifier string
---@field release? string
---@field isDirect boolean
---@field releases string[]

---@class versicode.Status
---@field pinFiles string[]
---@field python string
---@field environment? string
---@field libraries versicode.Library[]
---@field unchecked { name: string, reason: string }[]

---@class versicode.Finding: lsp.Diagnostic
---@field uri string
---@field cell? integer

---@class versicode.Migration
---@field id string
---@field message string
---@field diff string
---@field files { uri: string }[]
---@field applied boolean
---@field left versicode.Finding[]
---@field unchecked string[]
---@field notes string[]
---@field unsafeFixes integer

---@class versicode.Question
---@field provider { name: string }
---@field languageId string
---@field prefix string
---@field suffix string

---@alias versicode.Answer { text: string } | { failure: string, fatal?: boolean }
