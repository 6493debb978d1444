PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE gatehouse_migrations (
		id INTEGER PRIMARY KEY AUTOINCREMENT,
		version_id INTEGER NOT NULL,
		is_applied INTEGER NOT NULL,
		tstamp TIMESTAMP DEFAULT (datetime('now'))
	);
INSERT INTO gatehouse_migrations VALUES(1,0,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(2,1,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(3,2,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(4,3,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(5,4,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(6,5,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(7,6,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(8,7,1,'2027-01-02 18:59:59');
INSERT INTO gatehouse_migrations VALUES(9,8,1,'2027-01-02 18:59:59');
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
INSERT INTO teams VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','local','acme',NULL,'{"contact":"owner@example.com"}','2027-01-02 18:59:59.315384+00:00',NULL,NULL);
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
INSERT INTO members VALUES('01a2d7c5-e0d5-71bf-abbd-4866f7174476','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','owner@example.com',NULL,'owner','2027-01-02 18:59:59.317115+00:00');
INSERT INTO members VALUES('01a2d7c5-e150-7cee-a1ec-2f0291caad9a','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','member@acme.example.com',NULL,'member','2027-01-02 18:59:59.440848+00:00');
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
INSERT INTO credentials VALUES('01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','steerd','key','key','strd_local_yhsw…','01a2d7c5-e0d5-71bf-abbd-4866f7174476',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 18:59:59.31839+00:00',NULL,NULL,'2027-01-02 18:59:59.482679+00:00');
INSERT INTO credentials VALUES('01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','stuckbot','key','key','sbk_local_gfe5…','01a2d7c5-e0d5-71bf-abbd-4866f7174476',NULL,'["evidence:submit","handoff:create","signals:report","tickets:claim","tickets:create","tickets:read_own","tickets:read_project","tickets:update","verify"]','[]','2027-01-02 18:59:59.3397+00:00',NULL,NULL,'2027-01-02 18:59:59.482679+00:00');
INSERT INTO credentials VALUES('01a2d7c5-e14c-7239-aee1-6beb920a95c3','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','steerd','key','key','strd_local_gf3u…',NULL,NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 18:59:59.436146+00:00',NULL,'2027-01-02 18:59:59.437578+00:00',NULL);
INSERT INTO credentials VALUES('01a2d7c5-e16c-7317-94d1-4bc050b7e0bf','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','steerd','oauth','mcp/Editor','strd_local_pjci…','01a2d7c5-e150-7cee-a1ec-2f0291caad9a',NULL,'["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]','[]','2027-01-02 18:59:59.468203+00:00','2200-01-01 00:00:00+00:00',NULL,NULL);
CREATE TABLE secrets (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP
);
INSERT INTO secrets VALUES(X'a5573bf3b4decb6a7bc0b2938cbd18988e04896f97e82152fb0537207904b705','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985',NULL);
INSERT INTO secrets VALUES(X'a25b35c456b0145f5f55ddc76f21d9fa121e86669269c4363608808c663747bb','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6',NULL);
INSERT INTO secrets VALUES(X'ad7d9e6dff63f5feb4a9d3595154fc628a93fea9d08ad76eb13443dc5f2d0f3b','01a2d7c5-e14c-7239-aee1-6beb920a95c3',NULL);
INSERT INTO secrets VALUES(X'ddb127a60fcb4b5be6dc2c80aac8a70ea833c790b34be39309b7c0773fa50730','01a2d7c5-e16c-7317-94d1-4bc050b7e0bf','2200-01-01 00:00:00+00:00');
CREATE TABLE rules (
    id          TEXT PRIMARY KEY,
    environment TEXT NOT NULL,
    team_id     TEXT REFERENCES teams ON DELETE CASCADE,
    product     TEXT NOT NULL,
    pattern     TEXT NOT NULL,
    scope       TEXT NOT NULL,
    role        TEXT NOT NULL,
    created_at  TIMESTAMP NOT NULL
, writes BOOLEAN NOT NULL DEFAULT FALSE, condition TEXT NOT NULL DEFAULT '', saved_under BIGINT NOT NULL DEFAULT 0, reviewed_under BIGINT NOT NULL DEFAULT 0, author TEXT NOT NULL DEFAULT 'operator');
INSERT INTO rules VALUES('01a2d7c5-e146-7e6f-9db7-b5c9e71e969f','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','steerd','list_cvs','','','2027-01-02 18:59:59.431594+00:00',0,'',1,0,'operator');
CREATE TABLE feed (
    id           INTEGER PRIMARY KEY,
    position     BIGINT NOT NULL,
    checksum_key TEXT NOT NULL
);
INSERT INTO feed VALUES(1,1798916399467981,'D94B7B1D2CAE00395A8C3380D87A010E');
CREATE TABLE changes (
    subject  TEXT PRIMARY KEY,
    position BIGINT NOT NULL
, narrow_after BIGINT NOT NULL DEFAULT 0, narrow_until BIGINT NOT NULL DEFAULT 0);
INSERT INTO changes VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba',1798916399440678,0,0);
INSERT INTO changes VALUES('01a2d7c5-e14c-7239-aee1-6beb920a95c3',1798916399437280,0,0);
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
INSERT INTO audit VALUES('01a2d7c5-e0d3-72a4-bb9a-62920ea2614a','2027-01-02 18:59:59.315173+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','','test','','','','cli','team.create','acme','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e0d5-71d6-b216-6bf171c128d2','2027-01-02 18:59:59.317121+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','','test','','','','cli','member.set','owner@example.com owner','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e0d6-761a-9f4a-6ca2c2a70ba6','2027-01-02 18:59:59.3184+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','test','','','','cli','key.create','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e0eb-7adc-bb9b-37ab2058d5ad','2027-01-02 18:59:59.339712+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','test','','','','cli','key.create','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e102-723b-82aa-75b10ac1ba2c','2027-01-02 18:59:59.362147+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','owner@example.com','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','127.0.0.1','req_67d3ed125058c94c9cc66fd8','rest','create_contact','','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e10a-7202-bc3a-cfaa4fa209c9','2027-01-02 18:59:59.370132+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','owner@example.com','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','127.0.0.1','req_7aa81a037e50317563ccff86','mcp','create_time_entry','','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e10d-7219-af88-25e4e3d4888b','2027-01-02 18:59:59.373138+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','owner@example.com','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','127.0.0.1','req_24f0e830183b6da56befb4d8','mcp','update_time_entry','01a2d7c5-e10b-73f7-b278-66177ec4bf12','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e113-7743-b639-dc7259de18ea','2027-01-02 18:59:59.379476+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_f06a0847d9b728cb751362b1','rest','stuckbot_claim_ticket','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e11a-7263-824a-2d7c630ab60c','2027-01-02 18:59:59.386157+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_7023dcb2139dd51c9f271bb6','rest','stuckbot_post_update','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e11e-7efe-b59d-cc268b9c7788','2027-01-02 18:59:59.390983+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_a91c6d05db6c1dbe7151863a','rest','stuckbot_upload_attachment','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e123-7356-b0c4-e1231fb942be','2027-01-02 18:59:59.395219+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_c6a1e50187b5bfabdf89e6fc','rest','stuckbot_request_access','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e127-706e-aa89-b054ee924cc8','2027-01-02 18:59:59.399028+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_bcb72eaf3101898f56e9ad59','rest','stuckbot_add_evidence','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e12c-7153-b5ac-93416e1b66f7','2027-01-02 18:59:59.404087+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_d227c5ab6831598bbec193b8','rest','stuckbot_submit_stage','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e133-7195-a378-61d31caffe13','2027-01-02 18:59:59.411104+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_fe5831b5dd0825b14d6dd446','rest','stuckbot_continue_task','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e13a-7573-a4a8-7f3167455dbf','2027-01-02 18:59:59.418359+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_b8a886bfdc748109222cef46','rest','stuckbot_escalate','SB-1','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e13f-7eb0-841d-c23b57c84024','2027-01-02 18:59:59.423963+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_d64b735b79ced4d87b9e48a6','rest','stuckbot_heartbeat','','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e142-7c4b-a5e6-0189dcc2170f','2027-01-02 18:59:59.426806+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','owner@example.com','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','127.0.0.1','req_d2c354c694608e6e7f046904','rest','stuckbot_report_signal','','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e147-78e5-a40e-31d87c9bd653','2027-01-02 18:59:59.431583+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','test','','','','cli','rule.create','01a2d7c5-e146-7e6f-9db7-b5c9e71e969f list_cvs','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e148-7ad1-90cf-ef6b2f42c867','2027-01-02 18:59:59.432709+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','stuckbot','test','','','','cli','backend_secret.set','62d0be7e-40ad-4bc1-b66e-e562ecedbbba/stuckbot','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e14a-7c81-bc14-13a1e02a9304','2027-01-02 18:59:59.434819+00:00','local','','','','owner@example.com','','','','cli','member.sign_in','owner@example.com','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e14c-726d-be38-79e73e8a2d05','2027-01-02 18:59:59.436159+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','test','','','','cli','key.create','01a2d7c5-e14c-7239-aee1-6beb920a95c3','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e14d-78be-9b12-f5ca5981c79a','2027-01-02 18:59:59.437573+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','test','','','','cli','key.revoke','01a2d7c5-e14c-7239-aee1-6beb920a95c3','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e150-7cfd-bd2d-6a1dd6d1589f','2027-01-02 18:59:59.440851+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','','test','','','','cli','member.set','member@acme.example.com member','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e152-7041-a379-3a0850035b77','2027-01-02 18:59:59.442017+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','','test','','','','cli','member.link','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e153-7cbe-9359-2a4f70da3abc','2027-01-02 18:59:59.443835+00:00','local','','','','member@acme.example.com','','127.0.0.1','req_020ad14ca8b6a7dd825ee55e','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e156-7128-b590-b059ae01e0d6','2027-01-02 18:59:59.446076+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','','member@acme.example.com','','127.0.0.1','req_06e8dd5e7e9100088ef1464b','console','member.sign_in','member@acme.example.com','ok',1);
INSERT INTO audit VALUES('01a2d7c5-e16c-7338-b818-24be6fb60fc1','2027-01-02 18:59:59.468211+00:00','local','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','acme','steerd','member@acme.example.com','','127.0.0.1','req_c7a8730c40b99ffadff1c7e0','oauth','oauth.create','01a2d7c5-e16c-7317-94d1-4bc050b7e0bf','ok',1);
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
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','create_contact','ok','local','acme','steerd',1,14922);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','create_time_entry','ok','local','acme','steerd',1,2772);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','list_time_entries','ok','local','acme','steerd',1,1190);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0d6-75f5-8a9a-1ee2b785e985','update_time_entry','ok','local','acme','steerd',1,3203);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_add_evidence','ok','local','acme','stuckbot',1,4523);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_claim_ticket','ok','local','acme','stuckbot',1,8936);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_continue_task','ok','local','acme','stuckbot',1,6698);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_escalate','ok','local','acme','stuckbot',1,5443);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_heartbeat','ok','local','acme','stuckbot',1,2441);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_post_update','ok','local','acme','stuckbot',1,4202);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_report_signal','ok','local','acme','stuckbot',1,4176);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_request_access','ok','local','acme','stuckbot',1,3467);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_submit_stage','ok','local','acme','stuckbot',1,6620);
INSERT INTO usage VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba','2027-01-02 18:00:00+00:00','01a2d7c5-e0eb-7aac-bd1b-7c66ad1551a6','stuckbot_upload_attachment','ok','local','acme','stuckbot',1,3997);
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
INSERT INTO sign_ins VALUES(X'abbe001fff80736751c8eb6e9c625d43c445610bc93fd4246b9d597b0cea590f','spent','local','','','{}','','2027-01-02 19:59:59.434496+00:00');
INSERT INTO sign_ins VALUES(X'd2f8b4dc39dda66dc0591c52bfefe298710fc2a680d155413440c91d485bffbc','session','local','http://localhost','owner@example.com','{"62d0be7e-40ad-4bc1-b66e-e562ecedbbba":"01a2d7c5-e0d5-71bf-abbd-4866f7174476"}','','2027-01-03 06:59:59.434817+00:00');
INSERT INTO sign_ins VALUES(X'08bdb8dbb3db30baca76c053356fb811c5433920009456a3d6d57304cb6c8a16','session','local','localhost','member@acme.example.com','{"62d0be7e-40ad-4bc1-b66e-e562ecedbbba":"01a2d7c5-e150-7cee-a1ec-2f0291caad9a"}','','2027-01-03 06:59:59.443834+00:00');
INSERT INTO sign_ins VALUES(X'a5417e8a495d751f3be393d707223db59c335a49c928473c307f53b6bdf0545f','opened','local','','','{}','','2027-01-03 06:59:59.445986+00:00');
CREATE TABLE oauth_clients (
    id            TEXT PRIMARY KEY,
    environment   TEXT NOT NULL,
    site          TEXT NOT NULL,
    name          TEXT NOT NULL,
    redirect_uris TEXT NOT NULL,
    created_at    TIMESTAMP NOT NULL,
    approved_at   TIMESTAMP
);
INSERT INTO oauth_clients VALUES('3b524iaw7gxjeevuh7vb5a5ez6','local','localhost','Editor','["http://127.0.0.1/callback"]','2027-01-02 18:59:59.439724+00:00','2027-01-02 18:59:59.470514+00:00');
CREATE TABLE oauth_connections (
    credential_id TEXT PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id     TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    code_hash     BLOB NOT NULL UNIQUE,
    family_hash   BLOB UNIQUE
);
INSERT INTO oauth_connections VALUES('01a2d7c5-e16c-7317-94d1-4bc050b7e0bf','3b524iaw7gxjeevuh7vb5a5ez6','http://127.0.0.1/callback','Pb0APROdN1ZKkIGUnqo7y1NMO3qmUPAM7_sVXsGFbzo',X'66f314b6cf39f79bc459f4019442fdad1d432199b406acb264b23a815a73c6d2',X'075a5b7116495d3ce1f8a41631c7b065cb82d8bacceb3c107df3bad5dce42785');
CREATE TABLE refresh_tokens (
    hash          BLOB PRIMARY KEY,
    credential_id TEXT NOT NULL REFERENCES credentials ON DELETE CASCADE,
    expires_at    TIMESTAMP NOT NULL,
    used          BOOLEAN NOT NULL
);
INSERT INTO refresh_tokens VALUES(X'187cbdabbead20b35abdeb746d84238f80241b66887b2ad43d0f09fdc536a375','01a2d7c5-e16c-7317-94d1-4bc050b7e0bf','2200-01-01 00:00:00+00:00',0);
CREATE TABLE backend_secrets (
    id         TEXT PRIMARY KEY,
    team_id    TEXT NOT NULL REFERENCES teams ON DELETE CASCADE,
    product    TEXT NOT NULL,
    key_id     TEXT NOT NULL,
    sealed     BLOB NOT NULL,
    updated_at TIMESTAMP NOT NULL,
    expires_at TIMESTAMP
);
INSERT INTO backend_secrets VALUES('62d0be7e-40ad-4bc1-b66e-e562ecedbbba/stuckbot','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','stuckbot','50d377be13515a68',X'16c7041c5be3bfdfa0f8d4a8cb2c1665e30a69532c12ade6fdc75a6bb964c93f9ca3a782dab8483a1ee1b29063901268a203253fab24b50485a0502c','2027-01-02 18:59:59.432939+00:00',NULL);
CREATE TABLE replays (
    id          TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    alive_until TIMESTAMP NOT NULL,
    key_id      TEXT NOT NULL,
    sealed      BLOB,
    expires_at  TIMESTAMP NOT NULL
, team_id TEXT NOT NULL DEFAULT '', owner TEXT NOT NULL DEFAULT '', status INTEGER NOT NULL DEFAULT 0, upload TEXT NOT NULL DEFAULT '');
INSERT INTO replays VALUES('085e25895b76f6692be639a743a87f2a254b9e0aa72691c3708a010f27e6f168','c14c419e54b730e8a2b497ee594c5000c2aff49e55b046b11c67b00b6a8f6007','2027-01-02 19:00:05.360667+00:00','50d377be13515a68',X'5d54673da546746edf22142a01d2f2ea1959dda3f95872705adb6e0ccbf4d613427d05b06b5247c417f4000a2979e6ce5c151dea924f74dab1e4a4fabebe465c500bf4e4b9dbaf2e425be279dea7e178f6ed0d528f9f59a5868b681824a4257efd50ebb56923287d8b1dfd3ed74a423c9ee940ff264eed52378846ed35d7085d84566ebe7c8e3da12e29d6307fc3931ea5459f5e3337f8cf1912ed4c93b43c291aad355cdfcf1cfbc7fa0f38868cb1449c72b6c583c00c875e2e16897d083521c0c50b7fd3be21105ea8dd6df1612cdb34666d563314603f85e72b3937cd0bf698829cbd2efc4b30d4b193e51eaaa9a2b7bcbb3e8e5aa38e31e08dc1056d14b048cfd2b53dfab7d5bf4767f200034969872220990babc1c855cd835074748dd07c66c33649557967f9d32d87d0300f96479c50e1908499156348291061cceb49dc43d0ecf4fd05e2bf49506073dcb76efa444bcfe67d994bd4f7b9c50e6c97dcfa3fe850d5cf3e39e4ced8a0af5af9ff324a38cfd7da6c45a50d50d234af6972610460df0c06','2200-01-01 00:00:00+00:00','62d0be7e-40ad-4bc1-b66e-e562ecedbbba','AKB3VYX3QXKVRJAJU25G3YIA6R',201,'');
CREATE TABLE catalogs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    environment TEXT NOT NULL,
    product     TEXT NOT NULL,
    listing     TEXT NOT NULL
);
INSERT INTO catalogs VALUES(1,'local','steerd','{"operations":[{"name":"archive_project","identity":"POST /api/public/v1/projects/{}/archive","access":"write","scopes":[["projects:write"]]},{"name":"create_activity","identity":"POST /api/public/v1/activities","access":"write","scopes":[["activities:write"]]},{"name":"create_assignment","identity":"POST /api/public/v1/assignments","access":"write","scopes":[["assignments:write"]]},{"name":"create_contact","identity":"POST /api/public/v1/contacts","access":"write","scopes":[["contacts:write"]]},{"name":"create_cv","identity":"POST /api/public/v1/cvs","access":"write","scopes":[["cvs:write"]]},{"name":"create_employee","identity":"POST /api/public/v1/employees","access":"write","scopes":[["employees:write"]]},{"name":"create_organization","identity":"POST /api/public/v1/organizations","access":"write","scopes":[["organizations:write"]]},{"name":"create_project","identity":"POST /api/public/v1/projects","access":"write","scopes":[["projects:write"]]},{"name":"create_task","identity":"POST /api/public/v1/tasks","access":"write","scopes":[["tasks:write"]]},{"name":"create_time_entry","identity":"POST /api/public/v1/time-entries","access":"write","scopes":[["time_entries:write"]]},{"name":"delete_activity","identity":"DELETE /api/public/v1/activities/{}","access":"dangerous","scopes":[["activities:write"]]},{"name":"delete_assignment","identity":"DELETE /api/public/v1/assignments/{}","access":"dangerous","scopes":[["assignments:write"]]},{"name":"delete_attachment","identity":"DELETE /api/public/v1/attachments/{}","access":"dangerous","scopes":[["attachments:write"]]},{"name":"delete_contact","identity":"DELETE /api/public/v1/contacts/{}","access":"dangerous","scopes":[["contacts:write"]]},{"name":"delete_cv","identity":"DELETE /api/public/v1/cvs/{}","access":"dangerous","scopes":[["cvs:write"]]},{"name":"delete_document","identity":"DELETE /api/public/v1/documents/{}","access":"dangerous","scopes":[["documents:write"]]},{"name":"delete_employee","identity":"DELETE /api/public/v1/employees/{}","access":"dangerous","scopes":[["employees:write"]]},{"name":"delete_organization","identity":"DELETE /api/public/v1/organizations/{}","access":"dangerous","scopes":[["organizations:write"]]},{"name":"delete_project","identity":"DELETE /api/public/v1/projects/{}","access":"dangerous","scopes":[["projects:write"]]},{"name":"delete_task","identity":"DELETE /api/public/v1/tasks/{}","access":"dangerous","scopes":[["tasks:write"]]},{"name":"delete_time_entry","identity":"DELETE /api/public/v1/time-entries/{}","access":"dangerous","scopes":[["time_entries:write"]]},{"name":"download_attachment","identity":"GET /api/public/v1/attachments/{}/content","access":"read","scopes":[["attachments:read"]]},{"name":"download_document","identity":"GET /api/public/v1/documents/{}/content","access":"read","scopes":[["documents:read"]]},{"name":"get_activity","identity":"GET /api/public/v1/activities/{}","access":"read","scopes":[["activities:read"]]},{"name":"get_assignment","identity":"GET /api/public/v1/assignments/{}","access":"read","scopes":[["assignments:read"]]},{"name":"get_attachment","identity":"GET /api/public/v1/attachments/{}","access":"read","scopes":[["attachments:read"]]},{"name":"get_contact","identity":"GET /api/public/v1/contacts/{}","access":"read","scopes":[["contacts:read"]]},{"name":"get_cv","identity":"GET /api/public/v1/cvs/{}","access":"read","scopes":[["cvs:read"]]},{"name":"get_document","identity":"GET /api/public/v1/documents/{}","access":"read","scopes":[["documents:read"]]},{"name":"get_employee","identity":"GET /api/public/v1/employees/{}","access":"read","scopes":[["employees:read"]]},{"name":"get_organization","identity":"GET /api/public/v1/organizations/{}","access":"read","scopes":[["organizations:read"]]},{"name":"get_project","identity":"GET /api/public/v1/projects/{}","access":"read","scopes":[["projects:read"]]},{"name":"get_task","identity":"GET /api/public/v1/tasks/{}","access":"read","scopes":[["tasks:read"]]},{"name":"get_time_entry","identity":"GET /api/public/v1/time-entries/{}","access":"read","scopes":[["time_entries:read"]]},{"name":"get_time_summary","identity":"GET /api/public/v1/time-summary","access":"read","scopes":[["time_entries:read"]]},{"name":"list_activities","identity":"GET /api/public/v1/activities","access":"read","scopes":[["activities:read"]]},{"name":"list_assignments","identity":"GET /api/public/v1/assignments","access":"read","scopes":[["assignments:read"]]},{"name":"list_attachments","identity":"GET /api/public/v1/attachments","access":"read","scopes":[["attachments:read"]]},{"name":"list_contacts","identity":"GET /api/public/v1/contacts","access":"read","scopes":[["contacts:read"]]},{"name":"list_cvs","identity":"GET /api/public/v1/cvs","access":"read","scopes":[["cvs:read"]]},{"name":"list_documents","identity":"GET /api/public/v1/documents","access":"read","scopes":[["documents:read"]]},{"name":"list_employees","identity":"GET /api/public/v1/employees","access":"read","scopes":[["employees:read"]]},{"name":"list_organizations","identity":"GET /api/public/v1/organizations","access":"read","scopes":[["organizations:read"]]},{"name":"list_projects","identity":"GET /api/public/v1/projects","access":"read","scopes":[["projects:read"]]},{"name":"list_tasks","identity":"GET /api/public/v1/tasks","access":"read","scopes":[["tasks:read"]]},{"name":"list_time_entries","identity":"GET /api/public/v1/time-entries","access":"read","scopes":[["time_entries:read"]]},{"name":"restore_project","identity":"POST /api/public/v1/projects/{}/restore","access":"write","scopes":[["projects:write"]]},{"name":"search","identity":"GET /api/public/v1/search","access":"read","scopes":[["organizations:read"],["contacts:read"],["employees:read"],["cvs:read"],["projects:read"],["tasks:read"],["activities:read"],["assignments:read"],["documents:read"],["attachments:read"]]},{"name":"update_activity","identity":"PATCH /api/public/v1/activities/{}","access":"write","scopes":[["activities:write"]]},{"name":"update_assignment","identity":"PATCH /api/public/v1/assignments/{}","access":"write","scopes":[["assignments:write"]]},{"name":"update_contact","identity":"PATCH /api/public/v1/contacts/{}","access":"write","scopes":[["contacts:write"]]},{"name":"update_cv","identity":"PATCH /api/public/v1/cvs/{}","access":"write","scopes":[["cvs:write"]]},{"name":"update_employee","identity":"PATCH /api/public/v1/employees/{}","access":"write","scopes":[["employees:write"]]},{"name":"update_organization","identity":"PATCH /api/public/v1/organizations/{}","access":"write","scopes":[["organizations:write"]]},{"name":"update_project","identity":"PATCH /api/public/v1/projects/{}","access":"write","scopes":[["projects:write"]]},{"name":"update_task","identity":"PATCH /api/public/v1/tasks/{}","access":"write","scopes":[["tasks:write"]]},{"name":"update_time_entry","identity":"PATCH /api/public/v1/time-entries/{}","access":"write","scopes":[["time_entries:write"]]},{"name":"upload_attachment","identity":"POST /api/public/v1/attachments","access":"write","scopes":[["attachments:write"]]},{"name":"upload_document","identity":"POST /api/public/v1/documents","access":"write","scopes":[["documents:write"]]}],"scopes":["activities:read","activities:write","assignments:read","assignments:write","attachments:read","attachments:write","contacts:read","contacts:write","cvs:read","cvs:write","documents:read","documents:write","employees:read","employees:write","organizations:read","organizations:write","projects:read","projects:write","tasks:read","tasks:write","time_entries:read","time_entries:write"]}');
INSERT INTO catalogs VALUES(2,'local','stuckbot','{"operations":[{"name":"stuckbot_add_comment","identity":"POST /api/v1/tickets/{}/comments","access":"write","scopes":[["tickets:update"],["tickets:create"]]},{"name":"stuckbot_add_evidence","identity":"POST /api/v1/tickets/{}/evidence","access":"write","scopes":[["evidence:submit"]]},{"name":"stuckbot_claim_ticket","identity":"POST /api/v1/tickets/{}/claim","access":"write","scopes":[["tickets:claim"]]},{"name":"stuckbot_claim_verification","identity":"POST /api/v1/verifications/{}/claim","access":"write","scopes":[["verify"]]},{"name":"stuckbot_continue_task","identity":"POST /api/v1/tickets/{}/continue","access":"write","scopes":[["tickets:claim","tickets:update"]]},{"name":"stuckbot_create_project","identity":"POST /api/v1/projects","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_create_ticket","identity":"POST /api/v1/tickets","access":"write","scopes":[["tickets:create"]]},{"name":"stuckbot_decide_access_request","identity":"POST /api/v1/access-requests/{}/decision","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_decide_human_verification","identity":"POST /api/v1/human-verifications/{}/decision","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_decide_verification","identity":"POST /api/v1/verifications/{}/decision","access":"write","scopes":[["verify"]]},{"name":"stuckbot_download_attachment","identity":"GET /api/v1/attachments/{}","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_escalate","identity":"POST /api/v1/tickets/{}/escalate","access":"write","scopes":[["tickets:update"],["tickets:create"]]},{"name":"stuckbot_find_work","identity":"GET /api/v1/work","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_get_context","identity":"GET /api/v1/tickets/{}/context","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_get_me","identity":"GET /api/v1/agents/me","access":"read","scopes":[[]]},{"name":"stuckbot_get_ticket","identity":"GET /api/v1/tickets/{}","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_handoff_ticket","identity":"POST /api/v1/tickets/{}/handoff","access":"write","scopes":[["handoff:create"]]},{"name":"stuckbot_heartbeat","identity":"POST /api/v1/agents/me/heartbeat","access":"write","scopes":[[]]},{"name":"stuckbot_list_access_requests","identity":"GET /api/v1/access-requests","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_list_human_verifications","identity":"GET /api/v1/human-verifications","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_list_my_signals","identity":"GET /api/v1/agents/me/signals","access":"read","scopes":[[]]},{"name":"stuckbot_list_projects","identity":"GET /api/v1/projects","access":"read","scopes":[[]]},{"name":"stuckbot_list_ticket_events","identity":"GET /api/v1/tickets/{}/events","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_list_tickets","identity":"GET /api/v1/tickets","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_list_verifications","identity":"GET /api/v1/verifications","access":"read","scopes":[["verify"]]},{"name":"stuckbot_pause_ticket","identity":"POST /api/v1/tickets/{}/pause","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_post_update","identity":"POST /api/v1/tickets/{}/updates","access":"write","scopes":[["tickets:update"]]},{"name":"stuckbot_register_agent","identity":"POST /api/v1/agents/register","access":"write","scopes":[[]]},{"name":"stuckbot_release_ticket","identity":"POST /api/v1/tickets/{}/release","access":"write","scopes":[[]]},{"name":"stuckbot_renew_agent_token","identity":"POST /api/v1/agents/me/token","access":"write","scopes":[[]]},{"name":"stuckbot_renew_claim","identity":"POST /api/v1/tickets/{}/claim/renew","access":"write","scopes":[[]]},{"name":"stuckbot_reopen_ticket","identity":"POST /api/v1/tickets/{}/reopen","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_report_signal","identity":"POST /api/v1/signals","access":"write","scopes":[["signals:report"]]},{"name":"stuckbot_request_access","identity":"POST /api/v1/tickets/{}/access-requests","access":"write","scopes":[[]]},{"name":"stuckbot_resolve_ticket","identity":"POST /api/v1/tickets/{}/resolve","access":"dangerous","scopes":[["tickets:manage"]]},{"name":"stuckbot_retire_agent","identity":"POST /api/v1/agents/me/retire","access":"write","scopes":[[]]},{"name":"stuckbot_submit_stage","identity":"POST /api/v1/tickets/{}/submit","access":"write","scopes":[["evidence:submit"],["tickets:update"]]},{"name":"stuckbot_update_package","identity":"POST /api/v1/tickets/{}/package","access":"write","scopes":[["tickets:update"],["tickets:create"]]},{"name":"stuckbot_upload_attachment","identity":"POST /api/v1/tickets/{}/attachments","access":"write","scopes":[["tickets:update"],["tickets:create"]]},{"name":"stuckbot_wait_for_ticket","identity":"handler wait","access":"read","scopes":[["tickets:read_project"],["tickets:read_own"]]},{"name":"stuckbot_withdraw_ticket","identity":"POST /api/v1/tickets/{}/withdraw","access":"write","scopes":[["tickets:create"]]}],"scopes":["evidence:submit","handoff:create","signals:report","tickets:claim","tickets:create","tickets:manage","tickets:read_own","tickets:read_project","tickets:update","verify"]}');
CREATE TABLE usage_batches (
    writer TEXT PRIMARY KEY,
    batch  BIGINT NOT NULL,
    at     TIMESTAMP NOT NULL
);
INSERT INTO usage_batches VALUES('05a5a379-5049-4bf4-b20f-57221867609f',1,'2027-01-02 18:59:59.479815+00:00');
CREATE TABLE provider_accounts (
    environment TEXT NOT NULL,
    email       TEXT NOT NULL,
    provider    TEXT NOT NULL,
    subject     TEXT NOT NULL,
    seen_at     TIMESTAMP NOT NULL,
    PRIMARY KEY (environment, email, provider)
);
INSERT INTO provider_accounts VALUES('local','owner@example.com','https://id.example.com gatehouse','1','2027-01-02 18:59:59.434114+00:00');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('gatehouse_migrations',9);
INSERT INTO sqlite_sequence VALUES('catalogs',2);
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
CREATE INDEX catalogs_by_product ON catalogs (environment, product, id);
CREATE INDEX replays_by_team ON replays (team_id, expires_at) WHERE key_id <> '';
COMMIT;
