PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE gatehouse_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO gatehouse_migrations VALUES(1,0,1,'2027-01-02 09:44:15');
INSERT INTO gatehouse_migrations VALUES(2,1,1,'2027-01-02 09:44:15');
INSERT INTO gatehouse_migrations VALUES(3,2,1,'2027-01-02 09:44:15');
INSERT INTO gatehouse_migrations VALUES(4,3,1,'2027-01-02 09:44:15');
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
INSERT INTO teams VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','local','acme',NULL,'{"contact":"owner@example.com"}','2027-01-02 09:44:15.627824+00:00',NULL,NULL);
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
INSERT INTO members VALUES('01a2d5c9-1810-7ed2-82fd-f024cfa501f0','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','owner@example.com',NULL,'owner','2027-01-02 09:44:15.632971+00:00');
INSERT INTO members VALUES('01a2d5c9-189c-713d-b9f7-a223a95ad42e','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','member@acme.example.com',NULL,'member','2027-01-02 09:44:15.772081+00:00');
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
INSERT INTO credentials VALUES('01a2d5c9-1813-70f4-9eed-c5b97b5eff16','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','steerd','key','key','strd_local_obgy…','01a2d5c9-1810-7ed2-82fd-f024cfa501f0',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:44:15.635063+00:00',NULL,NULL,'2027-01-02 09:44:15.928009+00:00');
INSERT INTO credentials VALUES('01a2d5c9-1844-7984-bd17-140c2776753a','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','stuckbot','key','key','sbk_local_dq4c…','01a2d5c9-1810-7ed2-82fd-f024cfa501f0',NULL,'["evidence:submit","handoff:create","signals:report","tickets:claim","tickets:create","tickets:read_own","tickets:read_project","tickets:update","verify"]','[]','2027-01-02 09:44:15.684624+00:00',NULL,NULL,'2027-01-02 09:44:15.928009+00:00');
INSERT INTO credentials VALUES('01a2d5c9-1895-7905-a41f-53c7da4ff6b2','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','steerd','key','key','strd_local_7qum…',NULL,NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:44:15.765591+00:00',NULL,'2027-01-02 09:44:15.766612+00:00',NULL);
INSERT INTO credentials VALUES('01a2d5c9-18c8-7d32-b7fe-4c32fdab9077','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','steerd','oauth','mcp/Editor','strd_local_5pgc…','01a2d5c9-189c-713d-b9f7-a223a95ad42e',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 09:44:15.816865+00:00','2200-01-01 00:00:00+00:00',NULL,NULL);
CREATE TABLE secrets (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP
);
INSERT INTO secrets VALUES(X'626a7aa9776537524c6171f17b52a796b8dc5b2d53f3654e01ada657aba33b6f','01a2d5c9-1813-70f4-9eed-c5b97b5eff16',NULL);
INSERT INTO secrets VALUES(X'2ab9e1bf2714bdc45e2f923b8333c24e456c80140ef292f52a1ba23a616fa04c','01a2d5c9-1844-7984-bd17-140c2776753a',NULL);
INSERT INTO secrets VALUES(X'd6e405846d529bd11f26ef0ebfed6eb68e26210d2629d6bad03f260442d4dbae','01a2d5c9-1895-7905-a41f-53c7da4ff6b2',NULL);
INSERT INTO secrets VALUES(X'70d4d1ed37e834868fee7950c550d75d120def67329adc81fa89fbf4f8b39a71','01a2d5c9-18c8-7d32-b7fe-4c32fdab9077','2200-01-01 00:00:00+00:00');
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
INSERT INTO rules VALUES('01a2d5c9-1893-7b0a-ba26-ee880e8d133e','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','steerd','list_cvs','','','2027-01-02 09:44:15.763988+00:00',0,'');
CREATE TABLE feed (
    id           INTEGER PRIMARY KEY,
    position     BIGINT NOT NULL,
    checksum_key TEXT NOT NULL
);
INSERT INTO feed VALUES(1,15,'EE631982DC87F7F3A5242DBD90723A69');
CREATE TABLE changes (
    subject  TEXT PRIMARY KEY,
    position BIGINT NOT NULL
);
INSERT INTO changes VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b',15);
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
INSERT INTO audit VALUES('01a2d5c9-180b-7af8-9196-e67d713ee43c','2027-01-02 09:44:15.627719+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','','test','','','','cli','team.create','acme','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1810-7edf-a13a-45ab1a5a45fb','2027-01-02 09:44:15.632974+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','','test','','','','cli','member.set','owner@example.com owner','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1813-710c-90fd-1894aace0b7b','2027-01-02 09:44:15.635068+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','test','','','','cli','key.create','01a2d5c9-1813-70f4-9eed-c5b97b5eff16','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1844-7995-b7e4-3a88ed7c56e5','2027-01-02 09:44:15.684628+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','test','','','','cli','key.create','01a2d5c9-1844-7984-bd17-140c2776753a','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1858-7188-9592-cd4088496ddc','2027-01-02 09:44:15.7041+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','owner@example.com','01a2d5c9-1813-70f4-9eed-c5b97b5eff16','127.0.0.1','req_94aa42e2db1172a5b7b87566','rest','create_contact','','ok',1);
INSERT INTO audit VALUES('01a2d5c9-185c-7b19-8ec6-17e9cbefa810','2027-01-02 09:44:15.708727+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_a192e3b40f8b56ea8cb40579','rest','stuckbot_claim_ticket','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1861-7427-81e6-ff38addd4537','2027-01-02 09:44:15.713272+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_ca4e4adb1d5a00bcd6c4a5d7','rest','stuckbot_post_update','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1866-7617-a137-018b132a36c9','2027-01-02 09:44:15.718399+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_fb2eb315a3daa2f2701ed3d6','rest','stuckbot_upload_attachment','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-186e-712f-bc0c-ca4f60202693','2027-01-02 09:44:15.726078+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_45108c53270d0f7bc9366e61','rest','stuckbot_request_access','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1870-7d10-b0ae-6573d65a1fa6','2027-01-02 09:44:15.728856+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_06305e5aa1079ba14adfef9d','rest','stuckbot_add_evidence','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1876-73d6-8e87-9a28a9b7ec33','2027-01-02 09:44:15.734251+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_126120800106140d3df767b5','rest','stuckbot_submit_stage','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-187f-7c53-8bd2-cd89198f9603','2027-01-02 09:44:15.743808+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_640886d005c8fea2816006aa','rest','stuckbot_continue_task','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1888-7320-b746-c1cc9bc98880','2027-01-02 09:44:15.752205+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_dc7c5d5a6d4aed01a5f50a50','rest','stuckbot_escalate','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d5c9-188e-7475-9821-c890658534ad','2027-01-02 09:44:15.758292+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_e61ff9417b9fa2efcae47901','rest','stuckbot_heartbeat','','ok',1);
INSERT INTO audit VALUES('01a2d5c9-188f-7df6-81d5-33860fb8da97','2027-01-02 09:44:15.759915+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','owner@example.com','01a2d5c9-1844-7984-bd17-140c2776753a','127.0.0.1','req_8488587af7c837ba77fa3cf6','rest','stuckbot_report_signal','','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1893-7ef0-aa62-815071f41e0c','2027-01-02 09:44:15.763979+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','test','','','','cli','rule.create','01a2d5c9-1893-7b0a-ba26-ee880e8d133e list_cvs','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1894-79eb-a45c-17fe245bbfa5','2027-01-02 09:44:15.76465+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','stuckbot','test','','','','cli','backend_secret.set','8f972f9b-1e01-4706-af82-3fdcf02c8d4b/stuckbot','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1895-791b-9615-7d265199c250','2027-01-02 09:44:15.765597+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','test','','','','cli','key.create','01a2d5c9-1895-7905-a41f-53c7da4ff6b2','ok',1);
INSERT INTO audit VALUES('01a2d5c9-1896-794c-b888-44138385c8cc','2027-01-02 09:44:15.766609+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','test','','','','cli','key.revoke','01a2d5c9-1895-7905-a41f-53c7da4ff6b2','ok',1);
INSERT INTO audit VALUES('01a2d5c9-189c-7146-b7bb-b580849b33b4','2027-01-02 09:44:15.772083+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','','test','','','','cli','member.set','member@acme.example.com member','ok',1);
INSERT INTO audit VALUES('01a2d5c9-189e-72ae-9fca-93023a12c644','2027-01-02 09:44:15.774175+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','','test','','','','cli','member.link','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5c9-18a3-7138-844e-a0bcc609aa8c','2027-01-02 09:44:15.77908+00:00','local','','','','member@acme.example.com','','127.0.0.1','req_0ac8df35c780b714d6d7dafd','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5c9-18a7-7452-9c17-f1e2b861d0b9','2027-01-02 09:44:15.783283+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','','member@acme.example.com','','127.0.0.1','req_80090ca227a28aa56e0418ad','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d5c9-18c8-7d47-a047-40015f59bdd3','2027-01-02 09:44:15.81687+00:00','local','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','acme','steerd','member@acme.example.com','','127.0.0.1','req_7c2d46eeadee198f1e3595bf','oauth','oauth.create','01a2d5c9-18c8-7d32-b7fe-4c32fdab9077','ok',1);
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
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1813-70f4-9eed-c5b97b5eff16','create_contact','ok','local','acme','steerd',1,9275);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_add_evidence','ok','local','acme','stuckbot',1,5303);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_claim_ticket','ok','local','acme','stuckbot',1,6240);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_continue_task','ok','local','acme','stuckbot',1,8202);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_escalate','ok','local','acme','stuckbot',1,5986);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_heartbeat','ok','local','acme','stuckbot',1,1534);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_post_update','ok','local','acme','stuckbot',1,4981);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_report_signal','ok','local','acme','stuckbot',1,3777);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_request_access','ok','local','acme','stuckbot',1,2637);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_submit_stage','ok','local','acme','stuckbot',1,9423);
INSERT INTO usage VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b','2027-01-02 09:00:00+00:00','01a2d5c9-1844-7984-bd17-140c2776753a','stuckbot_upload_attachment','ok','local','acme','stuckbot',1,7581);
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
INSERT INTO sign_ins VALUES(X'5a0cf447d7bd2246ea50cb7b97892b7fc01775165a626b7b6ac7a7e06628f5df','session','local','localhost','member@acme.example.com','{"8f972f9b-1e01-4706-af82-3fdcf02c8d4b":"01a2d5c9-189c-713d-b9f7-a223a95ad42e"}','','2027-01-02 21:44:15.779079+00:00');
INSERT INTO sign_ins VALUES(X'53163393ffb4462c973be200524edba912638156d9fbea35e18be09bcca7eed6','opened','local','','','{}','','2027-01-02 21:44:15.783122+00:00');
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    environment   TEXT NOT NULL,
    site          TEXT NOT NULL,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    TIMESTAMP NOT NULL,
    approved_at   TIMESTAMP
);
INSERT INTO oauth_clients VALUES('dmnagssejmydzsw4w55f6ba4e3','local','localhost','Editor','["http://127.0.0.1/callback"]','2027-01-02 09:44:15.771232+00:00','2027-01-02 09:44:15.822953+00:00');
CREATE TABLE oauth_connections (
    credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id     TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    code_hash     BLOB NOT NULL UNIQUE,
    family_hash   BLOB UNIQUE
);
INSERT INTO oauth_connections VALUES('01a2d5c9-18c8-7d32-b7fe-4c32fdab9077','dmnagssejmydzsw4w55f6ba4e3','http://127.0.0.1/callback','zp-b-ghhW0WcrLuI7BLJx026rehf-46CnS7srEyQd_A',X'0afa8fa8aaccd136d5c968a7a13848084a8443975a2eac59a19e6307fef341e7',X'd0d805458b73944f463f2a8d8d830b5f76fac182ffcbd6dd4a1d6e33d50a8d87');
CREATE TABLE refresh_tokens (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP NOT NULL,
    used          BOOLEAN NOT NULL
);
INSERT INTO refresh_tokens VALUES(X'cf24af08334d35e726c24ecd61bdfd243db343a4726d3bc8ad996e1ebfcd415b','01a2d5c9-18c8-7d32-b7fe-4c32fdab9077','2200-01-01 00:00:00+00:00',0);
CREATE TABLE backend_secrets (
    id         TEXT PRIMARY KEY,
    team_id    TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product    TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP
);
INSERT INTO backend_secrets VALUES('8f972f9b-1e01-4706-af82-3fdcf02c8d4b/stuckbot','8f972f9b-1e01-4706-af82-3fdcf02c8d4b','stuckbot','50d377be13515a68',X'8440bb06bd183173b867a7bc1a578404c47c1dd262bc45022001bfd7ca24335a7cf6ce80bd8df7b13461aace2a00acb0617326310789af5e5747d327','2027-01-02 09:44:15.764724+00:00',NULL);
CREATE TABLE replays (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    alive_until TIMESTAMP NOT NULL,
    key_id      TEXT NOT NULL,
    sealed      BLOB,
    expires_at  TIMESTAMP NOT NULL
);
INSERT INTO replays VALUES('a34bf7c901db11eb6491556364518d0abab0b72015652fc45e6582f59a32fee3','c14c419e54b730e8a2b497ee594c5000c2aff49e55b046b11c67b00b6a8f6007','2027-01-02 09:44:21.703307+00:00','50d377be13515a68',X'12ae79baa829011e7bcdf2f6d1439a0f0b57557176137382bc67e05b8548cce201e93b60f33bdbcaa5b90cc422f977b136987effb34118a158da52e0a2ce277039cbe49ae1326398c1f35efcd7707b6fdb2bddf7a914d6281789ba23a5265d9a9d42254785f21b55fcc47b1be5e0174d923cc7f0c4477c915d2b7328911988eca1d46743f870d44492cd5203b0dbe72c4e3b22f02201519de309170e03af3a03ddad485020e4c4a32a19284b72e7af78bfba220f894b0aa0e9b14a1c54fc9e07ea6ecc9a262bc62b8587a509b20259cba0669cd07eb1216d04d1403e54a0f1723acb30df8d8828c58c984763bf639794c619495fc8e30d88b621b218c0342904fdbf6babbe24b0117187f00e4d00408cea2bc43681b3b8fa6490bcafeb403869a7742dcc3c149c299d0bb19347fd6795a90c63abaf0d1f201b20043501974d267758c1c42e101eac0a82fdd53b96e20a0491d9d3caf47e2f6f69b7a10cfb5de8e705cd881f2d520a0d57679921e0a23970a8d7223273a76855cd13f07f0bc88ea668a00f87e7','2200-01-01 00:00:00+00:00');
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
CREATE INDEX audit_changes ON audit (team_id, operation, id) WHERE operation LIKE '%.%';
CREATE INDEX audit_failures ON audit (team_id, outcome, id) WHERE outcome <> 'ok' AND outcome <> 'unknown';
CREATE INDEX backend_secrets_by_team ON backend_secrets (team_id);
CREATE INDEX replays_by_expiry ON replays (expires_at);
COMMIT;
