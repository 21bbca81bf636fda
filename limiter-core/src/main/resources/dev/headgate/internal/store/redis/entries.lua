-- SlidingLog.java and Slots.java. After their numbers these kinds store entries of two doubles, oldest first: an
-- expiry, and a weight or a slot's id. `attach` takes those bytes and `entries` gives them back.

local pack, unpackAt, sub = struct.pack, struct.unpack, string.sub

local ENTRY, ENTRY_BYTES = '<dd', 16

-- A log is entries first to last of its body, overlaid by those in `changed`, so that a batch copies a long log once.
local SlidingLog = { fields = 1 }

local MAX_ENTRIES = 10000

function SlidingLog.open(time, generation, window, used)
  return {
    kind = SlidingLog, time = time, generation = generation, window = window,
    used = used or 0, body = '', base = 0, first = 0, last = -1, changed = {},
  }
end

function SlidingLog.attach(c, body, base)
  c.body, c.base, c.first, c.last, c.changed = body, base, 0, (#body - base) / ENTRY_BYTES - 1, {}
  return (c.used == 0) == (c.last < 0)
end

function SlidingLog.state(c)
  return c.used
end

local function entry(c, i)
  local changed = c.changed[i]
  if changed then
    return changed[1], changed[2]
  end
  local expiry, weight = unpackAt(ENTRY, c.body, c.base + i * ENTRY_BYTES + 1)
  return expiry, weight
end

-- Leaves out an entry whose weight has become 0.
function SlidingLog.entries(c, head)
  local changed = {}
  for i in pairs(c.changed) do
    if i >= c.first and i <= c.last then
      changed[#changed + 1] = i
    end
  end
  table.sort(changed)
  changed[#changed + 1] = c.last + 1
  local parts, from = { head }, c.first
  for _, i in ipairs(changed) do
    parts[#parts + 1] = sub(c.body, c.base + from * ENTRY_BYTES + 1, c.base + i * ENTRY_BYTES)
    if i <= c.last and c.changed[i][2] ~= 0 then
      parts[#parts + 1] = pack(ENTRY, entry(c, i))
    end
    from = i + 1
  end
  return table.concat(parts)
end

function SlidingLog.clear(c)
  c.used, c.first = 0, c.last + 1
end

function SlidingLog.elapse(c, now)
  while c.first <= c.last do
    local expiry, weight = entry(c, c.first)
    if expiry > now then
      return
    end
    c.used, c.first = c.used - weight, c.first + 1
  end
  c.generation = NO_GENERATION
end

SlidingLog.used = Bucket.used

function SlidingLog.life(c)
  return c.first <= c.last and entry(c, c.last) - c.time or 0
end

function SlidingLog.timeUntil(c, level)
  if level > 0 then
    local left = c.used
    for i = c.first, c.last do
      local expiry, weight = entry(c, i)
      left = left - weight
      if left <= level then
        return expiry - c.time
      end
    end
  end
  return SlidingLog.life(c)
end

local function append(c, expiry, weight)
  if weight == 0 then
    return
  end
  if c.first <= c.last then
    local newestExpiry, newestWeight = entry(c, c.last)
    if newestExpiry == expiry or c.last - c.first + 1 >= MAX_ENTRIES then
      c.changed[c.last] = { expiry, newestWeight + weight }
      return
    end
  end
  c.last = c.last + 1
  c.changed[c.last] = { expiry, weight }
end

local function reweigh(c, i, weight)
  c.changed[i] = { (entry(c, i)), weight }
end

function SlidingLog.add(c, amount, _, latest)
  local expiry, after = c.time + c.window, saturate(c.used + amount)
  if latest ~= 0 then
    expiry = max(min(expiry, latest), c.time + SlidingLog.life(c))
  end
  if after < 0 then
    reweigh(c, c.first, after)
  elseif c.used < 0 then
    SlidingLog.clear(c)
    append(c, expiry, after)
  else
    append(c, expiry, after - c.used)
  end
  c.used = after
  return expiry
end

function SlidingLog.giveBack(c, amount, mark)
  if c.used < 0 then
    if mark >= entry(c, c.first) then
      c.used = saturate(c.used - amount)
      reweigh(c, c.first, c.used)
    end
    return
  end
  local low, high = c.first, c.last
  while low <= high do
    local middle = floor((low + high) / 2)
    local expiry, weight = entry(c, middle)
    if expiry < mark then
      low = middle + 1
    elseif expiry > mark then
      high = middle - 1
    else
      c.used = c.used - min(amount, weight)
      reweigh(c, middle, max(0, weight - amount))
      if amount >= weight then
        SlidingLog.attach(c, SlidingLog.entries(c, ''), 0)
      end
      return
    end
  end
end

function SlidingLog.grant(c, amount)
  local after = saturate(c.used - amount)
  if after <= 0 then
    SlidingLog.clear(c)
    append(c, c.time + c.window, after)
  else
    local _, weight = entry(c, c.first)
    while weight <= amount do
      amount, c.first = amount - weight, c.first + 1
      _, weight = entry(c, c.first)
    end
    reweigh(c, c.first, weight - amount)
  end
  c.used = after
end

local Slots = { fields = 0 }

local RETRY_MICROS = 1e6

function Slots.open(time, generation, window)
  return { kind = Slots, time = time, generation = generation, window = window, body = '' }
end

function Slots.attach(c, body, base)
  c.body = sub(body, base + 1)
  return true
end

function Slots.state() end

function Slots.entries(c, head)
  return head .. c.body
end

function Slots.clear(c)
  c.body = ''
end

function Slots.elapse(c, now)
  local at = 1
  while at < #c.body and unpackAt('<d', c.body, at) <= now do
    at = at + ENTRY_BYTES
  end
  if at > 1 then
    c.body = sub(c.body, at)
  end
  if c.body == '' then
    c.generation = NO_GENERATION
  end
end

function Slots.used(c)
  return #c.body / ENTRY_BYTES
end

function Slots.timeUntil()
  return RETRY_MICROS
end

function Slots.life(c)
  return c.body == '' and 0 or unpackAt('<d', c.body, #c.body - ENTRY_BYTES + 1) - c.time
end

function Slots.giveBack(c, _, slot)
  local id, at = pack('<d', slot), 0
  repeat
    at = string.find(c.body, id, at + 1, true)
  until not at or at % ENTRY_BYTES == 9
  if at then
    c.body = sub(c.body, 1, at - 9) .. sub(c.body, at + 8)
  end
end

function Slots.add(c, _, slot)
  Slots.giveBack(c, 1, slot)
  c.body = c.body .. pack(ENTRY, c.time + c.window, slot)
  return slot
end

function Slots.grant() end
