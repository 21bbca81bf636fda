-- Counter.java and MemoryStore.java for a batch of requests, whose layout is in ScriptCall.java.
--
-- Each key is read once, every request is decided in memory, and only then is anything written. Redis turns a script
-- away at its first write or not at all, so a batch is never half applied. The only commands are TIME, GET and SET.
--
-- A value is a run of MessagePack integers: the kind, the time, the time less the generation, and the kind's own.

local KINDS = { [0] = Bucket, FixedWindow, SlidingWindow, SlidingLog, Slots, Lockout }
local TAKE, PEEK, LEASE, RECORD, REFUND, GRANT, RESET, RAISE = 0, 1, 2, 3, 4, 5, 6, 7
local APPLIED, REFUSED, LATE, STALE, FOREIGN = 0, 1, 2, 3, 4
local ANSWERED, UNWRITTEN, BROKEN = 0, 1, 2
local NEVER, FIRST_USE = -1, -1
local GRACE_MILLIS = 1000

local input = ARGV[1]
local serial, position = unpackAt('<d', input)
local now = 0

local function failure(status, command, reply)
  return pack('<ddB', serial, now, status) .. command .. ': ' .. reply.err
end

local clock = redis.pcall('TIME')
if clock.err then
  return failure(UNWRITTEN, 'TIME', clock)
end
now = clock[1] * 1e6 + clock[2]

local counters, markers, writes, touched, unreadable = {}, {}, {}, {}, nil

-- The string under a key, false if there is none, or nil if it cannot be had.
local function get(key)
  local value = redis.pcall('GET', key)
  if type(value) ~= 'table' then
    return value
  end
  if not string.find(value.err, 'WRONGTYPE', 1, true) then
    unreadable = value
  end
end

-- Whether the first `count` of these are all integers.
local function areIntegers(count, number, a, b, c, d, e)
  for _ = 1, count do
    if type(number) ~= 'number' or number % 1 ~= 0 or number > EXACT_BELOW or number < -EXACT_BELOW then
      return false
    end
    number, a, b, c, d = a, b, c, d, e
  end
  return true
end

local function decode(kind, value, window, parsed, rest, _, time, age, first, second, third, fourth)
  if not (parsed and areIntegers(2 + kind.fields, time, age, first, second, third, fourth)) then
    return nil
  end
  local c = kind.open(time, time - age, window, first, second, third, fourth)
  rest = rest < 0 and #value or rest
  if kind.attach then
    return (#value - rest) % ENTRY_BYTES == 0 and kind.attach(c, value, rest) and c
  end
  return rest == #value and c
end

-- The counter under a key, brought up to now. Nothing if the key holds something else.
local function load(key, ordinal, window)
  local c = counters[key]
  if c == nil then
    local kind, value = KINDS[ordinal], get(key)
    if value == false then
      c = kind.open(now, NO_GENERATION, window)
    elseif value and string.byte(value) == ordinal then
      c = decode(kind, value, window, pcall(cmsgpack.unpack_limit, value, 3 + kind.fields))
      if c and now > c.time then
        kind.elapse(c, now)
        c.time = now
      end
    end
    counters[key] = c or false
  end
  return c
end

local function touch(s)
  local key = s.key
  if not touched[key] then
    touched[key] = s.ordinal
    writes[#writes + 1] = key
  end
end

local function waitFor(c, level)
  return min(MAX_WAIT, c.kind.timeUntil(c, level))
end

local function check(s)
  local c, operation, limit = s.counter, s.operation, s.limit
  if c.kind == Bucket and c.rate ~= max(1, limit) then
    if c.used == 0 then
      c.rate = max(1, limit)
    elseif operation ~= PEEK and operation ~= REFUND and limit > 0 then
      c.rate = limit
      touch(s)
    end
  end
  -- A window that does not end on a whole second is a guess, which a step that knows better corrects.
  if c.kind == FixedWindow and s.finish ~= 0 and operation ~= REFUND and operation ~= RESET
    and c.generation ~= NO_GENERATION and c.finish % 1e6 ~= 0 and s.finish % 1e6 == 0
    and c.time >= s.start and c.time < s.finish then
    c.finish = s.finish
    touch(s)
  end
  if operation ~= TAKE then
    return 0
  end
  local need = limit == 0 and max(1, s.need) or s.need
  if need <= s.capacity - c.kind.used(c) then
    return 0
  end
  return need > s.capacity and NEVER or waitFor(c, s.capacity - need) + (c.time - now)
end

local function isRunning(c)
  return c.generation ~= NO_GENERATION and c.finish > c.time
end

local function awaitsFirstUse(s)
  return s.start == FIRST_USE and not isRunning(s.counter)
end

local function begin(s)
  local c = s.counter
  if c.kind == FixedWindow and not isRunning(c) then
    c.finish = s.finish ~= 0 and s.finish or c.time + (s.start == FIRST_USE and c.window or leftOfWindow(c))
  end
  if c.generation == NO_GENERATION then
    renew(c)
  end
  touch(s)
end

-- Returns what was charged, and the mark for its receipt.
local function apply(s)
  local c, operation, amount, slot = s.counter, s.operation, s.amount, 0
  local kind = c.kind
  if operation == TAKE or operation == RECORD then
    slot = s.argument
    if s.start == FIRST_USE then
      if awaitsFirstUse(s) and (amount > 0 or operation == TAKE) then
        begin(s)
        c.finish = s.argument > 0 and min(c.finish, c.time + s.argument) or c.finish
      end
      if s.log then
        s.log.finish = c.finish
      end
    end
  elseif operation == LEASE then
    local free = s.capacity - kind.used(c)
    amount = (free < s.need or awaitsFirstUse(s)) and 0 or min(amount, floor(free / s.argument))
  elseif operation == RAISE then
    amount = amount - kind.used(c)
  else
    if operation == REFUND then
      -- A refund carries its receipt in the fields that it has no other use for.
      local generation, mark, chargedAt, charged = s.need, s.argument, s.start, s.finish
      if c.generation ~= NO_GENERATION and (kind == Slots or generation == c.generation) then
        kind.giveBack(c, amount, mark, chargedAt, charged)
        touch(s)
      end
    elseif operation == GRANT then
      begin(s)
      kind.grant(c, amount)
    elseif operation == RESET and c.generation ~= NO_GENERATION then
      kind.clear(c)
      if s.start == FIRST_USE then
        c.finish = c.time
      end
      renew(c)
      touch(s)
    end
    return 0, 0
  end
  if amount <= 0 then
    return 0, 0
  end
  begin(s)
  return amount, kind.add(c, amount, slot, s.finish)
end

local function reserved(s)
  return s.log and max(0, s.log.counter.used) or 0
end

-- Lockouts.starts. Returns what `apply` does, for a step of a request that is refused.
local function startLockout(s)
  local c = s.counter
  if s.wait > 0 then
    return 0, 0
  end
  for _, take in ipairs(s.limits) do
    local limit = take.counter
    if take.wait > take.tolerated and take.need > take.capacity - limit.kind.used(limit) + reserved(take) then
      local length = s.lengths[min(c.count + 1, #s.lengths)]
      begin(s)
      s.wait = length + (c.time - now)
      return length, Lockout.add(c, length)
    end
  end
  return 0, 0
end

local function reading(s, charged, mark)
  local c, capacity = s.counter, s.capacity
  local used, moreIn, wholeIn = c.kind.used(c), 0, 0
  if used > 0 and capacity > 0 then
    wholeIn = waitFor(c, 0)
    moreIn = (used == 1 or capacity == 1) and wholeIn or waitFor(c, min(used, capacity) - 1)
  end
  return pack('<dddddddd', c.time, capacity - used, s.wait, moreIn, wholeIn, charged, c.generation, mark)
end

-- Whether a step could begin a calendar window or end with one, and the node guessed wrongly which one.
local function isStale(s)
  return s.finish ~= 0 and s.operation ~= REFUND and s.operation ~= PEEK
    and (s.counter.generation == NO_GENERATION or s.counter.kind == SlidingLog)
    and (s.counter.time < s.start or s.counter.time >= s.finish)
end

local output = { pack('<ddB', serial, now, ANSWERED) }

-- Every request uses these tables again: making one costs more than deciding a step.
local steps = {}

local function decide(count, notAfter, marker, markerMillis, onlyCheck)
  local repeated = marker and (markers[marker] or get(marker))
  if marker and repeated == nil then
    return FOREIGN
  end
  if now > notAfter and not repeated then
    return LATE
  end
  for i = 1, count do
    local s = steps[i]
    s.operation = repeated and PEEK or s.operation
    s.counter = load(s.key, s.ordinal, s.window)
    if not s.counter then
      return FOREIGN
    elseif isStale(s) then
      return STALE
    end
  end
  local fits = onlyCheck == 0
  for i = 1, count do
    local wait = check(steps[i])
    steps[i].wait, fits = wait, fits and wait == 0
  end
  if fits and marker and not repeated then
    markers[marker] = markerMillis
  end
  return fits and APPLIED or REFUSED
end

local keyIndex = 0
while position <= #input do
  local notAfter, markerMillis, count, links, onlyCheck
  notAfter, markerMillis, count, links, onlyCheck, position = unpackAt('<dI4I4I2B', input, position)
  local marker
  for i = 1, count do
    local s = steps[i] or {
      key = false, operation = 0, ordinal = 0, limit = 0, capacity = 0, window = 0, amount = 0, need = 0,
      argument = 0, start = 0, finish = 0, counter = false, wait = 0, log = false, tolerated = 0,
    }
    s.operation, s.ordinal, s.limit, s.capacity, s.window, s.amount, s.need, s.argument, s.start, s.finish, position =
      unpackAt('<BBdddddddd', input, position)
    keyIndex = keyIndex + 1
    steps[i], s.key, s.log = s, KEYS[keyIndex], false
    if KINDS[s.ordinal] == Lockout then
      s.lengths, s.limits = { unpackAt('<' .. string.rep('d', string.byte(input, position)), input, position + 1) }, {}
      position = table.remove(s.lengths)
    end
  end
  for _ = 1, links do
    local tolerated, limit, log, lockout
    tolerated, limit, log, lockout, position = unpackAt('<dI2I2I2', input, position)
    steps[limit].log, steps[limit].tolerated = steps[log] or false, tolerated
    if lockout > 0 then
      table.insert(steps[lockout].limits, steps[limit])
    end
  end
  if markerMillis > 0 then
    keyIndex = keyIndex + 1
    marker = KEYS[keyIndex]
  end
  local status = decide(count, notAfter, marker, markerMillis, onlyCheck)
  output[#output + 1] = string.char(status)
  if status == APPLIED then
    for i = 1, count do
      output[#output + 1] = reading(steps[i], apply(steps[i]))
    end
  elseif status == REFUSED then
    for i = 1, count do
      local s = steps[i]
      output[#output + 1] = s.counter.kind == Lockout and reading(s, startLockout(s)) or reading(s, 0, 0)
    end
  end
end
if unreadable then
  return failure(UNWRITTEN, 'GET', unreadable)
end

local progress = UNWRITTEN

-- Returns the script's reply if the write failed.
local function set(key, value, millis)
  local reply = redis.pcall('SET', key, value, 'PX', string.format('%d', millis))
  if reply.err then
    return failure(progress, 'SET', reply)
  end
  progress = BROKEN
end

for i = 1, #writes do
  local key = writes[i]
  local c = counters[key]
  local kind = c.kind
  local value = cmsgpack.pack(touched[key], c.time, c.time - c.generation, kind.state(c))
  local life = min(MAX_WAIT, kind.life(c)) + (c.time - now)
  local failed = set(key, kind.entries and kind.entries(c, value) or value, floor(life / 1000) + GRACE_MILLIS)
  if failed then
    return failed
  end
end
for marker, millis in pairs(markers) do
  local failed = set(marker, '1', millis)
  if failed then
    return failed
  end
end
return table.concat(output)
