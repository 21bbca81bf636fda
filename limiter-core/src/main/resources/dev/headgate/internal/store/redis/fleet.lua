-- What nodes tell one another beside counters. FleetScript says what each operation means.
-- The argument and the reply are lines of ASCII. Times are microseconds on this server's clock.

local KEPT = 60000000 -- How long a row stays after it is needed, so that every node hears of it.
local NODE_LIFE = 10000000
local MAX_NODES = 1000
local MAX_REPLY = 8388608
local PAGE = 500

local args, reply, now = {}, {}, 0
for line in ARGV[1]:gmatch('([^\n]*)\n') do args[#args + 1] = line end

local function int(number) return string.format('%d', tonumber(number)) end

local function say(...)
  for _, line in ipairs({ ... }) do reply[#reply + 1] = line end
end

local function call(command, ...)
  local answer = redis.pcall(command, ...)
  if type(answer) == 'table' and answer.err then error(command .. ': ' .. answer.err, 0) end
  return answer
end

local function expire(micros)
  for _, key in ipairs(KEYS) do call('PEXPIRE', key, int(math.ceil(micros / 1000))) end
end

-- A table is five keys. Its head holds when it was made, the number of its last change, the highest number that has
-- been purged, and until when it is needed. Changes are numbered by the clock, so a new master does not use a number again.
-- A row is needed for as long as any that it has replaced would have lasted, since a node may still bring that back.
local HEAD, ENTRIES, CHANGES, ENDS, NEEDED = KEYS[1], KEYS[2], KEYS[3], KEYS[4], KEYS[5]

local function readHead()
  local epoch, last, purged, ends = (call('GET', HEAD) or ''):match('^(%d+) (%d+) (%d+) (%d+)$')
  return epoch and { epoch = tonumber(epoch), last = tonumber(last), purged = tonumber(purged), ends = tonumber(ends) }
end

local function writeHead(head)
  call('SET', HEAD, table.concat({ int(head.epoch), int(head.last), int(head.purged), int(head.ends) }, ' '))
  expire(math.max(head.ends - now, 0) + KEPT)
end

local function purge(head, index, upTo)
  local ids = call('ZRANGEBYSCORE', index, '-inf', int(upTo), 'LIMIT', 0, PAGE)
  if #ids == 0 then return end
  for _, id in ipairs(ids) do head.purged = math.max(head.purged, tonumber(call('ZSCORE', CHANGES, id) or 0)) end
  writeHead(head)
  call('HDEL', ENTRIES, unpack(ids))
  call('ZREM', CHANGES, unpack(ids))
  call('ZREM', ENDS, unpack(ids))
  call('ZREM', NEEDED, unpack(ids))
end

local operations = {}

-- mode capacity (id at ends needed value)*, where a new row has no time of its own and its others count from now
function operations.write()
  local mode, capacity, head = args[2], tonumber(args[3]), readHead()
  if not head and mode == 'END' then return end
  -- An ACL that forbids this must not leave keys with no expiry.
  call('PEXPIRE', HEAD, int(head and math.max(head.ends - now, 0) / 1000 + KEPT / 1000 or 1))
  head = head or { epoch = now, last = 0, purged = 0, ends = now }
  if call('ZCOUNT', ENDS, '-inf', int(now)) > capacity then purge(head, ENDS, now) end
  purge(head, NEEDED, now - KEPT)
  local room = capacity - call('ZCOUNT', ENDS, '(' .. int(now), '+inf')
  local writes = {}
  for i = 4, #args, 5 do
    local id, at, ends, needed = args[i], tonumber(args[i + 1]), tonumber(args[i + 2]), tonumber(args[i + 3])
    local oldAt, oldEnds, oldNeeded = (call('HGET', ENTRIES, id) or '0 0 0'):match('^(%d+) (%d+) (%d+)')
    local inForce = tonumber(oldEnds) > now
    if mode ~= 'RESTORE' then at, ends, needed = math.max(now, tonumber(oldAt) + 1), now + ends, now + needed end
    needed = math.max(needed, tonumber(oldNeeded))
    local adds = ends > now and not inForce
    if adds and room <= 0 and mode == 'ALL' then return say('full') end
    if at > tonumber(oldAt) and (inForce or mode ~= 'END') and (room > 0 or not adds or mode == 'RESTORE') then
      room = room - (adds and 1 or 0)
      writes[#writes + 1] = { id, table.concat({ int(at), int(ends), int(needed), args[i + 4] }, ' '), ends, needed }
    end
  end
  for _, write in ipairs(writes) do
    head.last, head.ends = math.max(now, head.last + 1), math.max(head.ends, write[4])
    call('ZADD', ENDS, int(write[3]), write[1])
    call('ZADD', NEEDED, int(write[4]), write[1])
    -- The number of the change that this replaces stays for a minute, for the nodes that have read up to it.
    local replaced = call('ZSCORE', CHANGES, write[1])
    if replaced then
      call('ZADD', NEEDED, int(now), '~' .. int(replaced))
      call('ZADD', CHANGES, int(replaced), '~' .. int(replaced))
    end
    call('ZADD', CHANGES, int(head.last), write[1])
    call('HSET', ENTRIES, write[1], write[2])
    say(write[1] .. ' ' .. write[2])
  end
  if #writes > 0 then writeHead(head) end
end

-- epoch after since
function operations.read()
  local epoch, after, since = tonumber(args[2]), tonumber(args[3]), tonumber(args[4])
  local head = readHead()
  if not head then return say(epoch == 0 and 'ANEW' or 'LOST', '0', '0', '0', 'false') end
  local state = 'FOLLOWS'
  if epoch == 0 then
    state = 'ANEW'
  elseif epoch ~= head.epoch then
    state = 'LOST'
  elseif after > head.purged and call('ZCOUNT', CHANGES, int(after), int(after)) == 0 then
    -- A failover loses the last changes. If the last that this node saw is here, so are all before it.
    -- Otherwise a new epoch has every node write its copy back.
    state, head.epoch = 'LOST', now
    writeHead(head)
  elseif head.purged > math.max(after, since) then
    state = 'ANEW'
  end
  if state ~= 'FOLLOWS' then after, since = 0, head.last end
  local changes = call('ZRANGEBYSCORE', CHANGES, '(' .. int(after), '+inf', 'WITHSCORES', 'LIMIT', 0, PAGE)
  if #changes > 0 then after = changes[#changes] end
  say(state, int(head.epoch), int(after), int(since), tostring(#changes == 2 * PAGE))
  for i = 1, #changes, 2 do
    local entry = call('HGET', ENTRIES, changes[i])
    if entry then say(changes[i] .. ' ' .. entry) end
  end
  -- A server that takes no writes can still be read.
  pcall(purge, head, NEEDED, now - KEPT)
end

local REPORTS, SEEN = KEYS[1], KEYS[2]

-- node report, or node alone for one that leaves
function operations.announce()
  expire(NODE_LIFE)
  local gone = args[3] and call('ZRANGEBYSCORE', SEEN, '-inf', int(now - NODE_LIFE), 'LIMIT', 0, PAGE) or { args[2] }
  if #gone > 0 then
    call('HDEL', REPORTS, unpack(gone))
    call('ZREM', SEEN, unpack(gone))
  end
  if args[3] and (call('ZSCORE', SEEN, args[2]) or call('ZCOUNT', SEEN, '-inf', '+inf') < MAX_NODES) then
    call('ZADD', SEEN, int(now), args[2])
    call('HSET', REPORTS, args[2], args[3])
    expire(NODE_LIFE)
  end
end

-- A report's first word says who the node is. Once the reply is long, the rest of each is left out.
function operations.nodes()
  local seen, size = call('ZRANGEBYSCORE', SEEN, '(' .. int(now - NODE_LIFE), '+inf', 'WITHSCORES'), 0
  for i = 1, #seen, 2 do
    local report = call('HGET', REPORTS, seen[i]) or ''
    size = size + #report
    say(seen[i] .. ' ' .. int(seen[i + 1]) .. ' ' .. (size > MAX_REPLY and report:match('^%S*') or report))
  end
end

-- value millis replace
function operations.mark()
  local earlier = call('GET', KEYS[1])
  if not earlier or args[4] == 'true' then call('SET', KEYS[1], args[2], 'PX', args[3]) end
  if earlier then say(earlier) end
end

function operations.delete() call('DEL', KEYS[1]) end

local done, failure = pcall(function()
  local time = call('TIME')
  now = time[1] * 1000000 + time[2]
  operations[args[1]]()
end)
if not done then return 'failed\n' .. tostring(failure) end
return int(now) .. '\n' .. table.concat(reply, '\n')
