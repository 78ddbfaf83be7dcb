-- Every change to a job, as one atomic step each, on Redis's own clock.
--
-- Keys, all under a11yfarm:v1:
--   job:ID              hash: owner, state, counts, windows, and the sealed record until it ends
--   job:ID:pages        hash: index -> sealed page, until that page ends
--   job:ID:pending:HOST list: indexes not yet released
--   job:ID:load         hash: host -> its released pages
--   job:ID:hosts        list: the hosts that have both a pending page and room for it
--   job:ID:tasks        set:  its released pages
--   job:ID:seen, :groups  a set and a hash: the addresses that it has taken, and how many of each group
--   job:ID:found        hash: index -> what that page found, until all earlier pages have ended
--   job:ID:notes        set:  the notes to erase when it ends
--   job:ID:outcomes     list: how each page ended, in that order
--   job:ID:artifacts    set:  keys to delete at expiry
--   task:ID.INDEX       hash: a released page's state, fencing token and attempts
--   due                 zset: every task, by when the sweep must look at it: its lease's end if running
--   running             set:  the tasks under lease
--   scans:ORG           list: the scans that may have a page to release, served in turn
--   waiting, active, window   hashes by organisation: pages not ended, scan pages released, their limit
--   live, deadlines     zsets: jobs not ended, by creation and by the end of their lifetime
--   expiry              zset: ended jobs with artifacts, by expiry
--   line:TURN           list: the jobs that share a turn, the first of which may run
--   note:KEY, name:NAME   state that spans calls or pages; a job's id
--   record:DIGEST       the record of an Ara audit, which no step touches
--   once:ORG:KEY        the job and request digest of an idempotency key
--   sweep               hash: when the last sweep ran, and when the last pause in sweeps ended
--
-- ARGV: the step, the lease, republish and outage durations in ms, the most doublings, then the step's own.

local P = 'a11yfarm:v1:'
local LEASE, REPUBLISH, OUTAGE, MAX_DOUBLINGS = tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local call = redis.call
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

-- Pairs of task id and lane, for the caller to publish.
local tickets = {}

local function read(key, ...)
  return unpack(call('HMGET', key, ...))
end

local function count(hash, field, change)
  local value = call('HINCRBY', hash, field, change)
  if value <= 0 then call('HDEL', hash, field) end
  return value
end

local function touch(id, ...)
  call('HSET', P .. 'job:' .. id, 'updated', now, ...)
  call('PUBLISH', P .. 'wake', id)
end

local function is_live(id)
  return call('ZSCORE', P .. 'live', id) ~= false
end

local function publish(task)
  local key = P .. 'task:' .. task
  local waits = call('HINCRBY', key, 'waits', 1) - 1
  call('ZADD', P .. 'due', now + REPUBLISH * 2 ^ math.min(waits, MAX_DOUBLINGS), task)
  tickets[#tickets + 1] = { task, call('HGET', key, 'lane') }
end

local function release_page(id, lane)
  local job = P .. 'job:' .. id
  local per_job, per_host = read(job, 'per_job', 'per_host')
  if call('SCARD', job .. ':tasks') >= tonumber(per_job) then return false end
  local host = call('LPOP', job .. ':hosts')
  if not host then return false end
  local pending = job .. ':pending:' .. host
  local index = call('LPOP', pending)
  if count(job .. ':load', host, 1) < tonumber(per_host) and call('EXISTS', pending) == 1 then
    call('RPUSH', job .. ':hosts', host)
  end
  local task = id .. '.' .. index
  call('HSET', P .. 'task:' .. task, 'job', id, 'index', index, 'host', host, 'lane', lane, 'state', 'queued', 'not_before', 0)
  call('SADD', job .. ':tasks', task)
  publish(task)
  return true
end

-- Candidates come last in ARGV, five values each.
local function candidates(first)
  local list = {}
  for at = first, #ARGV, 5 do list[#list + 1] = { unpack(ARGV, at, at + 4) } end
  return list
end

local function admit(id, org, list)
  local job = P .. 'job:' .. id
  local total, room, per_host = read(job, 'total', 'room', 'per_host')
  local before = tonumber(total)
  total, room, per_host = before, tonumber(room), tonumber(per_host)
  for _, candidate in ipairs(list) do
    local host, task, key, group, cap = unpack(candidate)
    if key ~= '' and call('SISMEMBER', job .. ':seen', key) == 1 then
      -- It has been taken already.
    elseif group ~= '' and tonumber(call('HGET', job .. ':groups', group) or 0) >= tonumber(cap) then
      call('HSET', job, cap == '0' and 'maxDepth' or group:sub(1, 6) == 'route:' and 'perRoute' or 'similarPages', 1)
    elseif room == 0 and task ~= '' then
      call('HSET', job, 'maxPages', 1)
    else
      if key ~= '' then call('SADD', job .. ':seen', key) end
      if task ~= '' then
        if group ~= '' then call('HINCRBY', job .. ':groups', group, 1) end
        call('HSET', job .. ':pages', total, task)
        if call('RPUSH', job .. ':pending:' .. host, total) == 1 and tonumber(call('HGET', job .. ':load', host) or 0) < per_host then
          call('RPUSH', job .. ':hosts', host)
        end
        total, room = total + 1, room and room - 1
      end
    end
  end
  call('HSET', job, 'total', total, 'room', room or '')
  count(P .. 'waiting', org, total - before)
end

-- Admits what pages found in the order of those pages, whatever the order in which they ended.
local function admit_found(id, org, index, is_skipped, list)
  local job, unseen = P .. 'job:' .. id, {}
  for _, candidate in ipairs(list) do
    if call('SISMEMBER', job .. ':seen', candidate[3]) == 0 then unseen[#unseen + 1] = candidate end
  end
  call('HSET', job .. ':found', index, cmsgpack.pack(is_skipped and 1 or 0, unseen))
  while true do
    local turn = call('HGET', job, 'next_found') or '0'
    local packed = call('HGET', job .. ':found', turn)
    if not packed then return end
    local freed, found = cmsgpack.unpack(packed)
    call('HDEL', job .. ':found', turn)
    call('HINCRBY', job, 'next_found', 1)
    call('HINCRBY', job, 'room', freed)
    admit(id, org, found)
  end
end

local function release_line(line)
  local first = call('LINDEX', line, 0)
  if first then release_page(first, 'ara') end
end

local function offer(id, org)
  if call('HSETNX', P .. 'job:' .. id, 'offered', 1) == 1 then call('RPUSH', P .. 'scans:' .. org, id) end
end

local function release_scans(org)
  local window = tonumber(call('HGET', P .. 'window', org) or 0)
  while tonumber(call('HGET', P .. 'active', org) or 0) < window do
    local id = call('LPOP', P .. 'scans:' .. org)
    if not id then return end
    call('HDEL', P .. 'job:' .. id, 'offered')
    if release_page(id, 'batch') then
      count(P .. 'active', org, 1)
      offer(id, org)
    end
  end
end

local function drop_task(task, id, org, kind)
  call('DEL', P .. 'task:' .. task)
  call('ZREM', P .. 'due', task)
  call('SREM', P .. 'running', task)
  call('SREM', P .. 'job:' .. id .. ':tasks', task)
  if kind == 'scan' then count(P .. 'active', org, -1) end
end

-- The one way for a job to end. It erases everything sealed.
local function end_job(id, state)
  local job = P .. 'job:' .. id
  local org, kind, retention, once, line = read(job, 'org', 'kind', 'retention', 'once', 'line')
  call('ZREM', P .. 'live', id)
  call('ZREM', P .. 'deadlines', id)
  if not org then return end
  for _, task in ipairs(call('SMEMBERS', job .. ':tasks')) do drop_task(task, id, org, kind) end
  for _, hosts in ipairs({ call('LRANGE', job .. ':hosts', 0, -1), call('HKEYS', job .. ':load') }) do
    for _, host in ipairs(hosts) do call('UNLINK', job .. ':pending:' .. host) end
  end
  count(P .. 'waiting', org, 0 - call('HLEN', job .. ':pages'))
  call('UNLINK', job .. ':pages', job .. ':hosts', job .. ':load', job .. ':seen', job .. ':groups', job .. ':found')
  for _, note in ipairs(call('SMEMBERS', job .. ':notes')) do call('UNLINK', note) end
  call('UNLINK', job .. ':notes')
  if line then
    call('LREM', line, 0, id)
    release_line(line)
  end
  call('HDEL', job, 'record', 'phase', 'line')
  if call('HDEL', job, 'offered') == 1 then call('LREM', P .. 'scans:' .. org, 0, id) end
  touch(id, 'state', state)
  for _, key in ipairs({ job, job .. ':outcomes', once or job }) do call('PEXPIRE', key, retention) end
  if call('EXISTS', job .. ':artifacts') == 1 then call('ZADD', P .. 'expiry', now + retention, id) end
  release_scans(org)
end

local function requeue(task, id, delay, is_free)
  local key, job = P .. 'task:' .. task, P .. 'job:' .. id
  call('HSET', key, 'state', 'queued', 'not_before', now + delay, 'waits', 0)
  call('SREM', P .. 'running', task)
  if is_free then call('HINCRBY', key, 'attempts', -1) else call('HINCRBY', job, 'retries', 1) end
  if call('HGET', job, 'kind') ~= 'scan' then touch(id, 'state', 'queued', 'phase', '') end
  if delay > 0 then
    call('ZADD', P .. 'due', now + delay, task)
  else
    -- It has had its turn in the queue once, so it now goes ahead of batch work.
    call('HSET', key, 'lane', 'interactive')
    publish(task)
  end
end

-- The job of a task, if `token` still holds its lease.
local function held(task, token)
  local id, state, current = read(P .. 'task:' .. task, 'job', 'state', 'token')
  return state == 'running' and current == token and id
end

local steps = {}

function steps.submit(id, org, kind, record, key, digest, per_job, per_host, per_org, max_waiting, lifetime, retention, room, turn)
  local pages, job, once = candidates(20), P .. 'job:' .. id, P .. 'once:' .. org .. ':' .. key
  if key ~= '' then
    local first, first_digest = read(once, 'job', 'digest')
    if first then return { first_digest == digest and 'repeat' or 'conflict', first, {} } end
  end
  local waiting = tonumber(call('HGET', P .. 'waiting', org) or 0)
  if waiting + #pages > tonumber(max_waiting) then return { 'full', tostring(waiting), {} } end

  call('HSET', job, 'org', org, 'kind', kind, 'state', 'queued', 'record', record, 'total', 0, 'room', room, 'per_job', per_job,
    'per_host', per_host, 'retention', retention, 'created', now, 'updated', now)
  if key ~= '' then
    call('HSET', once, 'job', id, 'digest', digest)
    call('HSET', job, 'once', once)
  end
  admit(id, org, pages)
  call('ZADD', P .. 'live', now, id)
  call('ZADD', P .. 'deadlines', now + lifetime, id)
  if kind == 'scan' then
    call('HSET', P .. 'window', org, per_org)
    offer(id, org)
    release_scans(org)
  elseif turn ~= '' then
    call('HSET', job, 'line', P .. 'line:' .. turn)
    call('RPUSH', P .. 'line:' .. turn, id)
    release_line(P .. 'line:' .. turn)
  else
    release_page(id, 'interactive')
  end
  return { 'accepted', id, tickets }
end

function steps.claim(task)
  local key = P .. 'task:' .. task
  local id, index, state, not_before, alone = read(key, 'job', 'index', 'state', 'not_before', 'alone')
  if state ~= 'queued' or tonumber(not_before) > now then return false end
  local job = P .. 'job:' .. id
  local org, kind, record, job_state = read(job, 'org', 'kind', 'record', 'state')
  call('HSET', key, 'state', 'running')
  call('SADD', P .. 'running', task)
  call('ZADD', P .. 'due', now + LEASE, task)
  if job_state == 'queued' then touch(id, 'state', 'running') end
  local token, attempt = call('HINCRBY', key, 'token', 1), call('HINCRBY', key, 'attempts', 1)
  return { id, index, org, kind, token, attempt, alone or 0, record, call('HGET', job .. ':pages', index) }
end

function steps.heartbeat(task, token, phase)
  local id = held(task, token)
  if not id then return 0 end
  call('ZADD', P .. 'due', now + LEASE, task)
  if phase ~= '' and phase ~= call('HGET', P .. 'job:' .. id, 'phase') then touch(id, 'phase', phase) end
  return 1
end

function steps.requeue(task, token, delay, is_free, alone)
  local id = held(task, token)
  if not id then return false end
  if alone == '1' then call('HSET', P .. 'task:' .. task, 'alone', 1) end
  requeue(task, id, tonumber(delay), is_free == '1')
  return tickets
end

function steps.finish(task, token, outcome, verdict, findings)
  local id = held(task, token)
  if not id then return false end
  local job = P .. 'job:' .. id
  local index, host = read(P .. 'task:' .. task, 'index', 'host')
  local org, kind, room, per_host = read(job, 'org', 'kind', 'room', 'per_host')
  drop_task(task, id, org, kind)
  call('HDEL', job .. ':pages', index)
  count(P .. 'waiting', org, -1)
  call('HINCRBY', job, verdict, 1)
  call('HINCRBY', job, 'findings', findings)
  if count(job .. ':load', host, -1) == per_host - 1 and call('EXISTS', job .. ':pending:' .. host) == 1 then
    call('RPUSH', job .. ':hosts', host)
  end
  if room ~= '' then admit_found(id, org, index, verdict == 'skipped', candidates(11)) end
  if call('RPUSH', job .. ':outcomes', outcome) == tonumber(call('HGET', job, 'total')) then
    end_job(id, kind ~= 'scan' and verdict == 'failed' and 'failed' or 'succeeded')
    return tickets
  end
  touch(id)
  offer(id, org)
  release_scans(org)
  return tickets
end

function steps.cancel(id)
  if is_live(id) then end_job(id, 'cancelled') end
  return tickets
end

function steps.sweep()
  local last, resumed = read(P .. 'sweep', 'last', 'resumed')
  resumed = last and now - last > OUTAGE and now or tonumber(resumed or 0)
  call('HSET', P .. 'sweep', 'last', now, 'resumed', resumed)
  for _, id in ipairs(call('ZRANGEBYSCORE', P .. 'deadlines', '-inf', now, 'LIMIT', 0, 10)) do end_job(id, 'cancelled') end

  local due = call('ZRANGEBYSCORE', P .. 'due', '-inf', now, 'WITHSCORES', 'LIMIT', 0, 1000)
  for at = 1, #due, 2 do
    local task, renewed = due[at], due[at + 1] - LEASE
    local id, state = read(P .. 'task:' .. task, 'job', 'state')
    if state == 'queued' then
      publish(task)
    elseif not state then
      call('ZREM', P .. 'due', task)
    elseif now >= resumed + OUTAGE then
      -- A lease that could not be renewed because Redis was away costs no attempt.
      requeue(task, id, 0, renewed < resumed)
    end
  end
  return tickets
end

function steps.hasten()
  for _, task in ipairs(call('ZRANGEBYSCORE', P .. 'due', now, '+inf')) do
    local state, not_before = read(P .. 'task:' .. task, 'state', 'not_before')
    if state == 'queued' and tonumber(not_before) <= now then
      call('HSET', P .. 'task:' .. task, 'waits', 0)
      call('ZADD', P .. 'due', now, task)
    end
  end
  return 0
end

function steps.backlog()
  local pages, oldest = 0, call('ZRANGE', P .. 'live', 0, 0, 'WITHSCORES')[2]
  for _, waiting in ipairs(call('HVALS', P .. 'waiting')) do pages = pages + waiting end
  return { pages, call('ZCARD', P .. 'due'), call('SCARD', P .. 'running'), oldest and math.max(now - oldest, 0) or 0 }
end

function steps.list_artifact(id, key)
  if not is_live(id) then return 0 end
  call('SADD', P .. 'job:' .. id .. ':artifacts', key)
  return 1
end

function steps.expired_artifacts()
  local id = call('ZRANGEBYSCORE', P .. 'expiry', '-inf', now, 'LIMIT', 0, 1)[1]
  return id and { id, call('SRANDMEMBER', P .. 'job:' .. id .. ':artifacts', 100) } or false
end

function steps.forget_artifacts(id)
  local artifacts = P .. 'job:' .. id .. ':artifacts'
  for at = 7, #ARGV do call('SREM', artifacts, ARGV[at]) end
  if call('EXISTS', artifacts) == 0 then call('ZREM', P .. 'expiry', id) end
  return 0
end

-- An empty value stands for no note.
function steps.swap_note(key, expected, new, keep_ms, id)
  key = P .. 'note:' .. key
  if (call('GET', key) or '') ~= expected or (id ~= '' and not is_live(id)) then return 0 end
  if new == '' then
    call('DEL', key)
  elseif id == '' then
    call('SET', key, new, 'PX', keep_ms)
  else
    call('SET', key, new)
    call('SADD', P .. 'job:' .. id .. ':notes', key)
  end
  return 1
end

return steps[ARGV[1]](unpack(ARGV, 6, math.min(#ARGV, 19)))
