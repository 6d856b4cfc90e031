-- Edits a project as a user would, and prints what Neovim showed as JSON. The settings are loaded before it.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), 'Neovim never saw ' .. what)
end

local function underlined()
  return vim.tbl_map(function(each)
    vim.fn.bufload(each.bufnr)
    local text = vim.api.nvim_buf_get_text(each.bufnr, each.lnum, each.col, each.end_lnum, each.end_col, {})
    return each.code .. ' at ' .. vim.fs.basename(vim.api.nvim_buf_get_name(each.bufnr)) .. ': ' .. text[1]
  end, vim.diagnostic.get())
end

local function wait_for_findings(count)
  wait_for(count .. ' findings', function()
    return #vim.diagnostic.get() == count
  end)
end

local function open(name, pattern)
  vim.cmd.edit(name)
  wait_for('the server', function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
  assert(vim.fn.search(pattern, 'cw') > 0)
end

open('tools/words.tool.yml', 'text/count')
vim.lsp.buf.hover()
wait_for('a hover', function()
  return vim.b.lsp_floating_preview ~= nil
end)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview), 0, 1, true)[1]

vim.lsp.buf.workspace_symbol('text/', {
  on_list = function(list)
    seen.symbol = list.items[1].text
  end,
})
wait_for('a symbol', function()
  return seen.symbol ~= nil
end)

vim.fn.search('words.ts')
vim.lsp.buf.definition()
wait_for('the handler', function()
  return vim.fn.expand('%:t') == 'words.ts'
end)
seen.definition = vim.fn.expand('<cword>')

vim.cmd('normal! ciwtotal')
wait_for_findings(1)
seen.across_files = underlined()
vim.cmd.undo()
wait_for_findings(0)

open(vim.env.PLUGIN, 'description:')
vim.cmd('normal! ciw/* 😀 */ descripton')
wait_for_findings(2)
seen.php = underlined()
vim.lsp.buf.code_action({ apply = true })
wait_for_findings(0)
vim.cmd.write()

io.stdout:write(vim.json.encode(seen))
