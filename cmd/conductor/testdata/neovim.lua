-- Edits conductor.hcl as a person would, and writes what Neovim showed to $OUT/seen.json.
local seen = {}

local function await(what, happened)
  assert(vim.wait(60000, happened, 5), "gave up waiting for " .. what)
end

local function press(keys)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(keys, true, false, true), "xt", false)
end

local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, method, params, 60000))
  return answer.result
end

local function session()
  local policy = vim.api.nvim_get_current_buf()
  press("3Go/* é😀 */ judge=agent.critik<Esc>")
  await("a diagnostic", function()
    local first = vim.diagnostic.get(0)[1]
    return first and first.message:find("critik")
  end)
  local mistake = vim.diagnostic.get(0)[1]
  seen.marked, seen.message = vim.fn.getline(mistake.lnum + 1):sub(mistake.col + 1, mistake.end_col), mistake.message

  vim.o.virtualedit = "onemore"
  press("$ciwcomplete<Esc>$l")
  for _, item in ipairs(ask("textDocument/completion")) do
    if item.label:find("^agent.complete") then
      vim.lsp.util.apply_text_edits({ item.textEdit }, policy, "utf-16")
    end
  end
  seen.completed = vim.trim(vim.fn.getline(4))
  await("the diagnostic to go", function() return #vim.diagnostic.get(0) == 0 end)

  if vim.lsp.buf.format then
    vim.lsp.buf.format({ timeout_ms = 60000 })
  else
    vim.lsp.buf.formatting_sync(nil, 60000)
  end
  vim.cmd("write")

  press("4G0fjK")
  await("the hover window", function() return #vim.api.nvim_list_wins() == 2 end)
  seen.hover = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.api.nvim_list_wins()[2]), 0, -1, false), "\n")

  press("3G0fpgd")
  await("the definition", function() return vim.api.nvim_get_current_buf() ~= policy end)
  seen.file, seen.line, seen.readonly = vim.fn.expand("%:p"), vim.fn.getline("."), vim.bo.readonly
  vim.fn.writefile({ vim.json.encode(seen) }, vim.env.OUT .. "/seen.json")
end

local ok, failure = pcall(session)
if not ok then
  io.stderr:write(failure, "\n", vim.inspect(seen), "\n")
end
vim.cmd(ok and "qall!" or "cquit")
