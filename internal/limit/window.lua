-- Counts one request in every window of KEYS, or in none: the twin of window.go.
-- ARGV holds each window's count and period in milliseconds. A window is stored
-- as its total, then a (time of last request, count) pair for each slot.
-- Returns {refusing window or 0, its wait, first window's total, first window's wait}.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local totals, slots, stays = {}, {}, {}

for i, key in ipairs(KEYS) do
  local period = tonumber(ARGV[2 * i])
  local stored = redis.call('GET', key) or struct.pack('>d', 0)
  local total, at = struct.unpack('>d', stored)
  stays[i] = period
  while at <= #stored do
    local last, count, after = struct.unpack('>dd', stored, at)
    if last + period > now then
      stays[i] = last + period - now
      break
    end
    total, at = total - count, after
  end
  totals[i], slots[i] = total, string.sub(stored, at)
  if total >= tonumber(ARGV[2 * i - 1]) then
    return {i, stays[i], totals[1], stays[1]}
  end
end

for i, key in ipairs(KEYS) do
  local period, kept, count = tonumber(ARGV[2 * i]), slots[i], 0
  if #kept > 0 then
    local last, lastCount = struct.unpack('>dd', kept, #kept - 15)
    if math.floor(last * 60 / period) == math.floor(now * 60 / period) then
      kept, count = string.sub(kept, 1, -17), lastCount
    end
  end
  redis.call('SET', key, struct.pack('>d', totals[i] + 1) .. kept .. struct.pack('>dd', now, count + 1), 'PX', period)
end
return {0, 0, totals[1] + 1, stays[1]}
