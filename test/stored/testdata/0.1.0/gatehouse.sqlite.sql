PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE gatehouse_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO gatehouse_migrations VALUES(1,0,1,'2027-01-02 09:21:23');
INSERT INTO gatehouse_migrations VALUES(2,1,1,'2027-01-02 09:21:23');
INSERT INTO gatehouse_migrations VALUES(3,2,1,'2027-01-02 09:21:23');
INSERT INTO gatehouse_migrations VALUES(4,3,1,'2027-01-02 09:21:23');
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
INSERT INTO teams VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','local','acme',NULL,'{"contact":"owner@example.com"}','2027-01-02 09:21:23.677079+00:00',NULL,NULL);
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
INSERT INTO members VALUES('01a2d5b4-28e3-78c9-8c2a-2d7f731dba18','aaa79b92-2239-4ec3-9189-2cd1b622c688','owner@example.com',NULL,'owner','2027-01-02 09:21:23.683576+00:00');
INSERT INTO members VALUES('01a2d5b4-297c-797d-92a7-f46ae6c3ca68','aaa79b92-2239-4ec3-9189-2cd1b622c688','member@acme.example.com',NULL,'member','2027-01-02 09:21:23.836622+00:00');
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
INSERT INTO credentials VALUES('01a2d5b4-28e7-72b7-9f1c-26b3285618a0','aaa79b92-2239-4ec3-9189-2cd1b622c688','steerd','key','key','strd_local_6snt…','01a2d5b4-28e3-78c9-8c2a-2d7f731dba18',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:21:23.687178+00:00',NULL,NULL,'2027-01-02 09:21:23.973415+00:00');
INSERT INTO credentials VALUES('01a2d5b4-28fb-7229-be72-972c1751ddf5','aaa79b92-2239-4ec3-9189-2cd1b622c688','stuckbot','key','key','sbk_local_xwyv…','01a2d5b4-28e3-78c9-8c2a-2d7f731dba18',NULL,'["evidence:submit","handoff:create","signals:report","tickets:claim","tickets:create","tickets:read_own","tickets:read_project","tickets:update","verify"]','[]','2027-01-02 09:21:23.707142+00:00',NULL,NULL,'2027-01-02 09:21:23.973415+00:00');
INSERT INTO credentials VALUES('01a2d5b4-2974-7306-90a6-62031990c02b','aaa79b92-2239-4ec3-9189-2cd1b622c688','steerd','key','key','strd_local_cu2o…',NULL,NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:21:23.828198+00:00',NULL,'2027-01-02 09:21:23.830614+00:00',NULL);
INSERT INTO credentials VALUES('01a2d5b4-2994-7892-8866-24eca4bdc700','aaa79b92-2239-4ec3-9189-2cd1b622c688','steerd','oauth','mcp/Editor','strd_local_cud7…','01a2d5b4-297c-797d-92a7-f46ae6c3ca68',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:21:23.860562+00:00','2200-01-01 00:00:00+00:00',NULL,NULL);
CREATE TABLE secrets (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP
);
INSERT INTO secrets VALUES(X'dfd13fe01d2f97874ab5fe4b497890517ecc3cea9aeba2125e181bd61ea5d1b9','01a2d5b4-28e7-72b7-9f1c-26b3285618a0',NULL);
INSERT INTO secrets VALUES(X'06e2d23c881649da32e330f279e26d62d349d00c227be20a4202c37a9b99dab7','01a2d5b4-28fb-7229-be72-972c1751ddf5',NULL);
INSERT INTO secrets VALUES(X'49e9386c22698b8d0731ccd0f032e6aa3b9f707b8f1cb6e34b6cb72cd3a57cd6','01a2d5b4-2974-7306-90a6-62031990c02b',NULL);
INSERT INTO secrets VALUES(X'3a4dddb233bcc992a5cf55656299eea51564e5eb2cf9265c605f5cf7946c61b4','01a2d5b4-2994-7892-8866-24eca4bdc700','2200-01-01 00:00:00+00:00');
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
INSERT INTO rules VALUES('01a2d5b4-296d-793e-9a51-6939d8896beb','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','steerd','list_cvs','','','2027-01-02 09:21:23.821913+00:00',0,'');
CREATE TABLE feed (
    id           INTEGER PRIMARY KEY,
    position     BIGINT NOT NULL,
    checksum_key TEXT NOT NULL
);
INSERT INTO feed VALUES(1,14,'59036C52D7A96C9E90FFC4476C077AE2');
CREATE TABLE changes (
    subject  TEXT PRIMARY KEY,
    position BIGINT NOT NULL
);
INSERT INTO changes VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688',14);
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
INSERT INTO audit VALUES('01a2d5b4-28dc-7f1c-afab-24a5f871c669','2027-01-02 09:21:23.67699+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','','test','','','','cli','team.create','acme','ok',1);
INSERT INTO audit VALUES('01a2d5b4-28e3-78d5-919c-8ce02240a690','2027-01-02 09:21:23.683579+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','','test','','','','cli','member.set','owner@example.com owner','ok',1);
INSERT INTO audit VALUES('01a2d5b4-28e7-72cf-abd4-74d053b626f1','2027-01-02 09:21:23.687184+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','test','','','','cli','key.create','01a2d5b4-28e7-72b7-9f1c-26b3285618a0','ok',1);
INSERT INTO audit VALUES('01a2d5b4-28fb-7237-ac52-214cce88a741','2027-01-02 09:21:23.707145+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','test','','','','cli','key.create','01a2d5b4-28fb-7229-be72-972c1751ddf5','ok',1);
INSERT INTO audit VALUES('01a2d5b4-290f-78bc-8bc8-63eeace3703d','2027-01-02 09:21:23.727573+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','owner@example.com','01a2d5b4-28e7-72b7-9f1c-26b3285618a0','127.0.0.1','req_82c52b90ed8fbf4668cdf9c8','rest','create_contact','','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2918-7142-bede-58d32165f608','2027-01-02 09:21:23.736082+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_3dc3f0dbc26e13cab4ba6fc6','rest','stuckbot_claim_ticket','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-291b-7cb2-bcc0-93dd5b20ebcf','2027-01-02 09:21:23.739832+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_b0ce46ba95e788976aa16180','rest','stuckbot_post_update','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-291f-77a3-9dfb-dc4702f76dcb','2027-01-02 09:21:23.7435+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_1333258b6e708abc103b9e5d','rest','stuckbot_upload_attachment','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2924-709d-b0eb-29f09e3c97c0','2027-01-02 09:21:23.74804+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_46fd4f14d8e88af84b4c0fa4','rest','stuckbot_request_access','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2933-79b0-bbb9-07ca9a08d647','2027-01-02 09:21:23.763635+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_ed2a44646716208c7413bb63','rest','stuckbot_add_evidence','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-293e-77ee-ae69-1244701bf390','2027-01-02 09:21:23.77452+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_7b35a78bc3fed18b2ea09da5','rest','stuckbot_submit_stage','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2943-7550-aaaf-6de619bcb5ab','2027-01-02 09:21:23.779348+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_a048f484859404e8ba52f4f1','rest','stuckbot_continue_task','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2953-76b4-b7ce-c4d82a646659','2027-01-02 09:21:23.795439+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_6dd434c3716c5e4807ecfe6c','rest','stuckbot_escalate','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2958-7c50-9420-48ac3daca538','2027-01-02 09:21:23.800807+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_7c4f33b4ba9545a61c49edb7','rest','stuckbot_heartbeat','','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2965-7834-aa02-dc4dd072bd68','2027-01-02 09:21:23.813538+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','owner@example.com','01a2d5b4-28fb-7229-be72-972c1751ddf5','127.0.0.1','req_a389dd7ac490406a77e4cabf','rest','stuckbot_report_signal','','ok',1);
INSERT INTO audit VALUES('01a2d5b4-296d-7dd5-a027-6aecb03fb60e','2027-01-02 09:21:23.821906+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','test','','','','cli','rule.create','01a2d5b4-296d-793e-9a51-6939d8896beb list_cvs','ok',1);
INSERT INTO audit VALUES('01a2d5b4-296e-7bae-bdc0-febc013d22b0','2027-01-02 09:21:23.822765+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','stuckbot','test','','','','cli','backend_secret.set','aaa79b92-2239-4ec3-9189-2cd1b622c688/stuckbot','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2974-731e-b5d1-261d71e8fe7f','2027-01-02 09:21:23.828204+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','test','','','','cli','key.create','01a2d5b4-2974-7306-90a6-62031990c02b','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2976-793f-bdf6-f527085958cc','2027-01-02 09:21:23.830606+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','test','','','','cli','key.revoke','01a2d5b4-2974-7306-90a6-62031990c02b','ok',1);
INSERT INTO audit VALUES('01a2d5b4-297c-79a8-b2b2-66c90560d1cf','2027-01-02 09:21:23.836633+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','','test','','','','cli','member.set','member@acme.example.com member','ok',1);
INSERT INTO audit VALUES('01a2d5b4-297e-79c8-8733-bb6f7bc9cc21','2027-01-02 09:21:23.838641+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','','test','','','','cli','member.link','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2982-7232-bf36-c9d655f30708','2027-01-02 09:21:23.842144+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','','member@acme.example.com','','127.0.0.1','req_5c9c5b10675b6c01fdf58429','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5b4-2994-78ac-8a20-15de2a1e9f6f','2027-01-02 09:21:23.860568+00:00','local','aaa79b92-2239-4ec3-9189-2cd1b622c688','acme','steerd','member@acme.example.com','','127.0.0.1','req_1b56147000757c36343f22cf','oauth','oauth.create','01a2d5b4-2994-7892-8866-24eca4bdc700','ok',1);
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
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28e7-72b7-9f1c-26b3285618a0','create_contact','ok','local','acme','steerd',1,10023);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_add_evidence','ok','local','acme','stuckbot',1,10653);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_claim_ticket','ok','local','acme','stuckbot',1,5742);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_continue_task','ok','local','acme','stuckbot',1,15856);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_escalate','ok','local','acme','stuckbot',1,5247);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_heartbeat','ok','local','acme','stuckbot',1,12505);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_post_update','ok','local','acme','stuckbot',1,3413);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_report_signal','ok','local','acme','stuckbot',1,8003);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_request_access','ok','local','acme','stuckbot',1,15370);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_submit_stage','ok','local','acme','stuckbot',1,4673);
INSERT INTO usage VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688','2027-01-02 09:00:00+00:00','01a2d5b4-28fb-7229-be72-972c1751ddf5','stuckbot_upload_attachment','ok','local','acme','stuckbot',1,4386);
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
INSERT INTO sign_ins VALUES(X'c4bc14864db7f0cf3a3ca192a83fb1cd867167fbfb9662a3f19a6fd287228700','session','local','localhost','member@acme.example.com','{"aaa79b92-2239-4ec3-9189-2cd1b622c688":"01a2d5b4-297c-797d-92a7-f46ae6c3ca68"}','','2027-01-02 21:21:23.842143+00:00');
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    environment   TEXT NOT NULL,
    site          TEXT NOT NULL,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    TIMESTAMP NOT NULL,
    approved_at   TIMESTAMP
);
INSERT INTO oauth_clients VALUES('7srqikaln4fq2yrjasj734lzj5','local','localhost','Editor','["http://127.0.0.1/callback"]','2027-01-02 09:21:23.83587+00:00','2027-01-02 09:21:23.861631+00:00');
CREATE TABLE oauth_connections (
    credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id     TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    code_hash     BLOB NOT NULL UNIQUE,
    family_hash   BLOB UNIQUE
);
INSERT INTO oauth_connections VALUES('01a2d5b4-2994-7892-8866-24eca4bdc700','7srqikaln4fq2yrjasj734lzj5','http://127.0.0.1/callback','qs1Lr93Ntqy5viY4m3mPbmu67vMxP4_Akkn27j8Es2A',X'1fe6678579b4cee36a68fb728951efda62eeff1caade8d7b450c2218d1468532',X'4fbc3ecd1ad2a280e4797492749c01de0ac483f49d76fda91eead1fea9cac997');
CREATE TABLE refresh_tokens (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP NOT NULL,
    used          BOOLEAN NOT NULL
);
INSERT INTO refresh_tokens VALUES(X'bd4bfb497bd1d2702d6559edf1b74b696941d70db07feef9656bb1269d30d37c','01a2d5b4-2994-7892-8866-24eca4bdc700','2200-01-01 00:00:00+00:00',0);
CREATE TABLE backend_secrets (
    id         TEXT PRIMARY KEY,
    team_id    TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product    TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP
);
INSERT INTO backend_secrets VALUES('aaa79b92-2239-4ec3-9189-2cd1b622c688/stuckbot','aaa79b92-2239-4ec3-9189-2cd1b622c688','stuckbot','50d377be13515a68',X'009943d77f16eb3657bfa23a06f0d07eb4507c9f4880ac0d895c35923762f89e67bf6ef5a48f7fa44e52f4c15895ee2deab6bedbd6b5ec899f5161cf','2027-01-02 09:21:23.822983+00:00',NULL);
CREATE TABLE replays (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    alive_until TIMESTAMP NOT NULL,
    key_id      TEXT NOT NULL,
    sealed      BLOB,
    expires_at  TIMESTAMP NOT NULL
);
INSERT INTO replays VALUES('a5f4fee6245c9df5396ec870431e5581c533be35f1366a78f48b91aea0763bb9','c14c419e54b730e8a2b497ee594c5000c2aff49e55b046b11c67b00b6a8f6007','2027-01-02 09:21:29.726833+00:00','50d377be13515a68',X'a4cc6cb96602c8f3b74022ee311262efbbcfe222160ab0ecf2ad6ed712ace0778aacbf619055468078b10f4e3d511436099efeea0c6f7d04561f6309542559b823b8c6b21bd0f9ee2fed232649d3263654c7addf63f2266d92ffbf8f348c0c28bf25494e516eb86f4d48db23892f27661d0bd3b3644075953bc835590bf0088dc257acf09e2952aabb4f66d7d3475a7e5c1da6bc64b00c456f4e091bdc5f47ac03719f11f52ae5f2b1c4e2a6aa215f72d911b54ff53e62a3978378f242fbd8d5d206e7394cefefaa5632760e52e87ea9eddf7e3d5a19f6de3266bb9b19b603b3c595c12a62a7b12faeb0f697d8b386e7412dcda8425ccaa7ff4bee3ce51db888b74b3f6126979daeb264d8a7dfc332e8509474500b72112eb8216762bb18147f3c2a0d16da3161351261df0bf6b5aaae5b256d677a1c56e029e50fa52d79563ec98329d3f2d1ccfbff99d3c3a23697e9449e4e0a3a5d6b6ece417483413d88afdd604464c38486b91dad32c77281e2d867236b492990e60a9e6937967b9c4249725ab62883b451b00025d6a608b042867eb781f89048ef365a3535e9d83b4f7cf6c43c84ebe975320928738f60afb315ba9e43ceddbf4cdd231c3cb491ce588f6b1244196b6b67d4b39b93468426','2200-01-01 00:00:00+00:00');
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
