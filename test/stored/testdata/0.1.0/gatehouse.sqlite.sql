PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE gatehouse_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO gatehouse_migrations VALUES(1,0,1,'2027-01-02 09:36:55');
INSERT INTO gatehouse_migrations VALUES(2,1,1,'2027-01-02 09:36:55');
INSERT INTO gatehouse_migrations VALUES(3,2,1,'2027-01-02 09:36:55');
INSERT INTO gatehouse_migrations VALUES(4,3,1,'2027-01-02 09:36:55');
CREATE TABLE teams (
    id           TEXT PRIMARY KEY,
    environment  TEXT NOT NULL,
    slug         TEXT NOT NULL,
    external_id  TEXT,
    attributes   TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL, suspended_at TIMESTAMP, limits TEXT,
    UNIQUE (environment, slug),
    UNIQUE (environment, external_id)
);
INSERT INTO teams VALUES('9bb081bf-e387-4921-a19c-441db85d6475','local','acme',NULL,'{"contact":"owner@example.com"}','2027-01-02 09:36:55.275783+00:00',NULL,NULL);
CREATE TABLE members (
    id          TEXT PRIMARY KEY,
    team_id     TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    email       TEXT NOT NULL,
    external_id TEXT,
    role        TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL,
    UNIQUE (team_id, email),
    UNIQUE (team_id, external_id)
);
INSERT INTO members VALUES('01a2d5c2-5ff3-7509-852c-4f3a563b5b14','9bb081bf-e387-4921-a19c-441db85d6475','owner@example.com',NULL,'owner','2027-01-02 09:36:55.28333+00:00');
INSERT INTO members VALUES('01a2d5c2-6054-7b4f-a023-882e118cfd8f','9bb081bf-e387-4921-a19c-441db85d6475','member@acme.example.com',NULL,'member','2027-01-02 09:36:55.380741+00:00');
CREATE TABLE credentials (
    id           TEXT PRIMARY KEY,
    team_id      TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product      TEXT NOT NULL,
    kind         TEXT NOT NULL,
    name         TEXT NOT NULL,
    hint         TEXT NOT NULL,
    creator_id   TEXT,
    parent_id    TEXT,
    scopes       TEXT NOT NULL,
    projects     TEXT NOT NULL,
    created_at   TIMESTAMP NOT NULL,
    expires_at   TIMESTAMP,
    revoked_at   TIMESTAMP,
    last_used_at TIMESTAMP
);
INSERT INTO credentials VALUES('01a2d5c2-5ff7-7143-9d31-11cad468940d','9bb081bf-e387-4921-a19c-441db85d6475','steerd','key','key','strd_local_ngap…','01a2d5c2-5ff3-7509-852c-4f3a563b5b14',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:36:55.287083+00:00',NULL,NULL,'2027-01-02 09:36:55.50696+00:00');
INSERT INTO credentials VALUES('01a2d5c2-6007-7913-a0ad-aa2f81014aa6','9bb081bf-e387-4921-a19c-441db85d6475','stuckbot','key','key','sbk_local_ocd6…','01a2d5c2-5ff3-7509-852c-4f3a563b5b14',NULL,'["evidence:submit","handoff:create","signals:report","tickets:claim","tickets:create","tickets:read_own","tickets:read_project","tickets:update","verify"]','[]','2027-01-02 09:36:55.303595+00:00',NULL,NULL,'2027-01-02 09:36:55.50696+00:00');
INSERT INTO credentials VALUES('01a2d5c2-604e-74ff-8ae4-d56f630f2321','9bb081bf-e387-4921-a19c-441db85d6475','steerd','key','key','strd_local_y3zw…',NULL,NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:36:55.374327+00:00',NULL,'2027-01-02 09:36:55.379068+00:00',NULL);
INSERT INTO credentials VALUES('01a2d5c2-6063-7a8b-b4a8-b1b16a25d70c','9bb081bf-e387-4921-a19c-441db85d6475','steerd','oauth','mcp/Editor','strd_local_33tt…','01a2d5c2-6054-7b4f-a023-882e118cfd8f',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:36:55.395691+00:00','2200-01-01 00:00:00+00:00',NULL,NULL);
CREATE TABLE secrets (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP
);
INSERT INTO secrets VALUES(X'0f8f5c5752d4c7495e4d2ae2c7a90c08f4c6c17cb8972f2bbe4c7825426d73b3','01a2d5c2-5ff7-7143-9d31-11cad468940d',NULL);
INSERT INTO secrets VALUES(X'aefac1aa9cdbe0f4693786e939e0de9b800b59ab30b1e7a598aca91ffbaa7476','01a2d5c2-6007-7913-a0ad-aa2f81014aa6',NULL);
INSERT INTO secrets VALUES(X'f641ee240437a4ab0c362c7a1a3e9a5357c09228e44c355ded4c1fa2200cdd36','01a2d5c2-604e-74ff-8ae4-d56f630f2321',NULL);
INSERT INTO secrets VALUES(X'779eab2878b384cbeb1d271209bd4c0ec67a250d1ea74c99e8758f9d57f369b2','01a2d5c2-6063-7a8b-b4a8-b1b16a25d70c','2200-01-01 00:00:00+00:00');
CREATE TABLE rules (
    id          TEXT PRIMARY KEY,
    environment TEXT NOT NULL,
    team_id     TEXT REFERENCES teams ON DELETE CASCADE,
    product     TEXT NOT NULL,
    pattern     TEXT NOT NULL,
    scope       TEXT NOT NULL,
    role        TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL
, writes BOOLEAN NOT NULL DEFAULT FALSE, condition TEXT NOT NULL DEFAULT '');
INSERT INTO rules VALUES('01a2d5c2-6048-7694-9a81-4bd85173fc0a','local','9bb081bf-e387-4921-a19c-441db85d6475','steerd','list_cvs','','','2027-01-02 09:36:55.368683+00:00',0,'');
CREATE TABLE feed (
    id           INTEGER PRIMARY KEY,
    position     BIGINT NOT NULL,
    checksum_key TEXT NOT NULL
);
INSERT INTO feed VALUES(1,14,'72C447BF21226D3EF33978937963D729');
CREATE TABLE changes (
    subject  TEXT PRIMARY KEY,
    position BIGINT NOT NULL
);
INSERT INTO changes VALUES('9bb081bf-e387-4921-a19c-441db85d6475',14);
CREATE TABLE audit (
    id            TEXT PRIMARY KEY,
    at            TIMESTAMP NOT NULL,
    environment   TEXT NOT NULL,
    team_id       TEXT NOT NULL,
    team          TEXT NOT NULL,
    product       TEXT NOT NULL,
    actor         TEXT NOT NULL,
    credential_id TEXT NOT NULL,
    address       TEXT NOT NULL,
    request_id    TEXT NOT NULL,
    door          TEXT NOT NULL,
    operation     TEXT NOT NULL,
    target        TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    count         BIGINT NOT NULL
);
INSERT INTO audit VALUES('01a2d5c2-5feb-7acc-bf82-cbb6451d7fef','2027-01-02 09:36:55.275707+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','','test','','','','cli','team.create','acme','ok',1);
INSERT INTO audit VALUES('01a2d5c2-5ff3-7513-80e7-2982c1af514d','2027-01-02 09:36:55.283332+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','','test','','','','cli','member.set','owner@example.com owner','ok',1);
INSERT INTO audit VALUES('01a2d5c2-5ff7-7158-83a1-9c5a2b6225d9','2027-01-02 09:36:55.287088+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','test','','','','cli','key.create','01a2d5c2-5ff7-7143-9d31-11cad468940d','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6007-791e-975f-57ad8a7c2c8a','2027-01-02 09:36:55.303597+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','test','','','','cli','key.create','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6013-74d0-949d-0d4e6629b70b','2027-01-02 09:36:55.315315+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','owner@example.com','01a2d5c2-5ff7-7143-9d31-11cad468940d','127.0.0.1','req_007a2ac993b1554e7a2b4ec2','rest','create_contact','','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6026-780a-8cac-c91f894ad5d8','2027-01-02 09:36:55.334527+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_0160afe8ffd01e6fa3f99504','rest','stuckbot_claim_ticket','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-602a-70da-ae83-5e45dbd60622','2027-01-02 09:36:55.338056+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_bf6497d50fee671827e5721f','rest','stuckbot_post_update','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6030-7b8a-9171-9a72440d3b56','2027-01-02 09:36:55.344756+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_b463185995d43222265eb4e1','rest','stuckbot_upload_attachment','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6034-756d-9b73-e940bc408848','2027-01-02 09:36:55.348356+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_1d83c9088f321be7a5b3b68b','rest','stuckbot_request_access','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6036-75b1-9cdb-347fa941617a','2027-01-02 09:36:55.350373+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_f2c9936b868acb6ab7c3e832','rest','stuckbot_add_evidence','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-603a-7d67-a0c3-b495f139024b','2027-01-02 09:36:55.354878+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_c0bcbc463e9b5193df7cc355','rest','stuckbot_submit_stage','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-603f-734e-9832-d477a1a92584','2027-01-02 09:36:55.359216+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_d0f87a2e010439b504eb12a7','rest','stuckbot_continue_task','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6042-7436-a7da-fb646160ed5d','2027-01-02 09:36:55.362276+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_8820f5c2e2d0b41a98e214e6','rest','stuckbot_escalate','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6044-78ad-8f59-b53268085b36','2027-01-02 09:36:55.364568+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_daba5dec69e8f1a1d27945d4','rest','stuckbot_heartbeat','','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6046-72d4-b86d-74504eb0e724','2027-01-02 09:36:55.366185+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','owner@example.com','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','127.0.0.1','req_e307ab2ff1cf2ca96c7f0c63','rest','stuckbot_report_signal','','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6048-7a5a-8f7c-9cbf3af4a5f4','2027-01-02 09:36:55.368678+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','test','','','','cli','rule.create','01a2d5c2-6048-7694-9a81-4bd85173fc0a list_cvs','ok',1);
INSERT INTO audit VALUES('01a2d5c2-604d-74d3-8bef-6cda142ac092','2027-01-02 09:36:55.373316+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','stuckbot','test','','','','cli','backend_secret.set','9bb081bf-e387-4921-a19c-441db85d6475/stuckbot','ok',1);
INSERT INTO audit VALUES('01a2d5c2-604e-7513-b559-91531c02bdf6','2027-01-02 09:36:55.374332+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','test','','','','cli','key.create','01a2d5c2-604e-74ff-8ae4-d56f630f2321','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6053-70f4-be37-ce8cb1a8d9f6','2027-01-02 09:36:55.379062+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','test','','','','cli','key.revoke','01a2d5c2-604e-74ff-8ae4-d56f630f2321','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6054-7b5a-a13c-52d1f3324fff','2027-01-02 09:36:55.380744+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','','test','','','','cli','member.set','member@acme.example.com member','ok',1);
INSERT INTO audit VALUES('01a2d5c2-605b-71a3-95fc-22c8bedfbf95','2027-01-02 09:36:55.387107+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','','test','','','','cli','member.link','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5c2-605c-72cf-966c-bc47ba5849c5','2027-01-02 09:36:55.388184+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','','member@acme.example.com','','127.0.0.1','req_60634254fb1f67ebbc6d5a64','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5c2-6063-7a9d-9ff8-ecbf650c0791','2027-01-02 09:36:55.395695+00:00','local','9bb081bf-e387-4921-a19c-441db85d6475','acme','steerd','member@acme.example.com','','127.0.0.1','req_02c7638e2d55d08194c35f0c','oauth','oauth.create','01a2d5c2-6063-7a8b-b4a8-b1b16a25d70c','ok',1);
CREATE TABLE usage (
    team_id       TEXT NOT NULL,
    hour          TIMESTAMP NOT NULL,
    credential_id TEXT NOT NULL,
    tool          TEXT NOT NULL,
    outcome       TEXT NOT NULL,
    environment   TEXT NOT NULL,
    team          TEXT NOT NULL,
    product       TEXT NOT NULL,
    calls         BIGINT NOT NULL,
    microseconds  BIGINT NOT NULL,
    PRIMARY KEY (team_id, hour, credential_id, tool, outcome)
);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-5ff7-7143-9d31-11cad468940d','create_contact','ok','local','acme','steerd',1,12474);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_add_evidence','ok','local','acme','stuckbot',1,4227);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_claim_ticket','ok','local','acme','stuckbot',1,13421);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_continue_task','ok','local','acme','stuckbot',1,2955);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_escalate','ok','local','acme','stuckbot',1,2118);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_heartbeat','ok','local','acme','stuckbot',1,1463);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_post_update','ok','local','acme','stuckbot',1,6534);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_report_signal','ok','local','acme','stuckbot',1,2230);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_request_access','ok','local','acme','stuckbot',1,1903);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_submit_stage','ok','local','acme','stuckbot',1,4199);
INSERT INTO usage VALUES('9bb081bf-e387-4921-a19c-441db85d6475','2027-01-02 09:00:00+00:00','01a2d5c2-6007-7913-a0ad-aa2f81014aa6','stuckbot_upload_attachment','ok','local','acme','stuckbot',1,3476);
CREATE TABLE gatehouse_readers (oldest BIGINT PRIMARY KEY);
INSERT INTO gatehouse_readers VALUES(1);
CREATE TABLE sign_ins (
    hash        BLOB PRIMARY KEY,
    kind        TEXT NOT NULL,
    environment TEXT NOT NULL,
    site        TEXT NOT NULL,
    email       TEXT NOT NULL,
    members     TEXT NOT NULL,
    next        TEXT NOT NULL,
    expires_at  TIMESTAMP NOT NULL
);
INSERT INTO sign_ins VALUES(X'ea1dae6494f41788be1d866db2b26fa9d1721a586d37e67900075a4396e88fb8','session','local','localhost','member@acme.example.com','{"9bb081bf-e387-4921-a19c-441db85d6475":"01a2d5c2-6054-7b4f-a023-882e118cfd8f"}','','2027-01-02 21:36:55.388183+00:00');
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    environment   TEXT NOT NULL,
    site          TEXT NOT NULL,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    TIMESTAMP NOT NULL,
    approved_at   TIMESTAMP
);
INSERT INTO oauth_clients VALUES('yefg5d22zhzjrjcnm6umsj4kb2','local','localhost','Editor','["http://127.0.0.1/callback"]','2027-01-02 09:36:55.379829+00:00','2027-01-02 09:36:55.396624+00:00');
CREATE TABLE oauth_connections (
    credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id     TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    code_hash     BLOB NOT NULL UNIQUE,
    family_hash   BLOB UNIQUE
);
INSERT INTO oauth_connections VALUES('01a2d5c2-6063-7a8b-b4a8-b1b16a25d70c','yefg5d22zhzjrjcnm6umsj4kb2','http://127.0.0.1/callback','WxagvL2mBICE8etY-hshVzjRCJkPg0VM_6P3H9HlAP0',X'ea3c18fb60bbaa0aa010c45f221274de261f7204cf1c7c0dfcc1e7bde5eb3093',X'bfbd7b4c6104cb4eb877ef8edec709ab935c88c70d2a6dedd21b6712ec24b748');
CREATE TABLE refresh_tokens (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP NOT NULL,
    used          BOOLEAN NOT NULL
);
INSERT INTO refresh_tokens VALUES(X'7495b0d2f9e7ad638b0c51c214b303ae5d47fc0d46cae817358990bf8235a0fc','01a2d5c2-6063-7a8b-b4a8-b1b16a25d70c','2200-01-01 00:00:00+00:00',0);
CREATE TABLE backend_secrets (
    id         TEXT PRIMARY KEY,
    team_id    TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product    TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP
);
INSERT INTO backend_secrets VALUES('9bb081bf-e387-4921-a19c-441db85d6475/stuckbot','9bb081bf-e387-4921-a19c-441db85d6475','stuckbot','50d377be13515a68',X'452769a66575a0c2afc8e27f58956f55f75d587d593992db2dab0fc6262c1e7e0be62a5a7a4fd3dc6cf5a706b76a2d62660c9905b66b73a75952f73b','2027-01-02 09:36:55.373418+00:00',NULL);
CREATE TABLE replays (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    alive_until TIMESTAMP NOT NULL,
    key_id      TEXT NOT NULL,
    sealed      BLOB,
    expires_at  TIMESTAMP NOT NULL
);
INSERT INTO replays VALUES('ae69cd3290d5988a501d656f2e621e3010d5d02722074393017acb3db06595c4','c14c419e54b730e8a2b497ee594c5000c2aff49e55b046b11c67b00b6a8f6007','2027-01-02 09:37:01.314847+00:00','50d377be13515a68',X'c3de0d49286b0865aadade8f25997ffde9b414a1718c15ffce5d4ea5384b2c873e741a6e178d2448bc129ce786550db030091daf27a04198ca9afffdaad49c263cd0faa7446113a8d80301acf44615c5a0583eee0481fc46a094db3456bdafded2728e98ed05359b922ce407ef56c2bdbf11c71874f06550cc4f05e0fbeef1aa2e7fd68d10e25254465086bd92b0400cf97e3b970e7000bf156d3d4b6497db6bdd5aba02ffe50d17d9e11647dc3b41d0f94059cf44a72b03d46d6b499d017de04cf743edbefa79a7a0e8c5f1f3f98d46dc846da4fa44b53f75c6c7adc65207c87a00d922f7eac517ac10f8f752b519130e3a2c5611826babff2fdd855fc7bd4785b08aa6a759b5d1adc0ea079a817e97d86fe7595f2dca5e9f10eaaf0813ac1e6254c5145e8eb3b6e0058f2a62a3b2d736743f7b67a3ee16ab941c3addfcae4154e6628e7a0e01d9c6ae3c7e18e8e1c3ed51b8e9264dd675b24f9e4bc6c8765e99b156e193c4cf466461169a378cc97a5e00b48a6c34d1f0e1df179b31744f52908b','2200-01-01 00:00:00+00:00');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('gatehouse_migrations',4);
CREATE INDEX credentials_by_team ON credentials (team_id, id);
CREATE INDEX credentials_by_creator ON credentials (creator_id, id);
CREATE INDEX credentials_by_parent ON credentials (parent_id);
CREATE INDEX secrets_by_credential ON secrets (credential_id);
CREATE INDEX rules_by_team ON rules (team_id, product);
CREATE INDEX changes_by_position ON changes (position);
CREATE INDEX audit_by_team ON audit (team_id, id);
CREATE INDEX usage_by_hour ON usage (hour);
CREATE INDEX sign_ins_by_email ON sign_ins (email);
CREATE INDEX sign_ins_by_expiry ON sign_ins (expires_at);
CREATE INDEX members_by_sign_in ON members (email);
CREATE INDEX oauth_clients_by_age ON oauth_clients (site, approved_at, created_at);
CREATE INDEX oauth_connections_by_client ON oauth_connections (client_id);
CREATE INDEX refresh_tokens_by_credential ON refresh_tokens (credential_id);
CREATE INDEX audit_by_actor ON audit (team_id, actor, id);
CREATE INDEX audit_by_operation ON audit (team_id, operation, id);
CREATE INDEX audit_by_outcome ON audit (team_id, outcome, id);
CREATE INDEX backend_secrets_by_team ON backend_secrets (team_id);
CREATE INDEX replays_by_expiry ON replays (expires_at);
COMMIT;
