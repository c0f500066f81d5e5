// An identity provider's keys and tokens, made with Node's own cryptography.

import { constants, generateKeyPairSync, sign } from "node:crypto";

const KINDS = {
  RS256: ["rsa", { modulusLength: 2048 }],
  PS256: ["rsa", { modulusLength: 2048 }],
  ES256: ["ec", { namedCurve: "P-256" }],
  ES384: ["ec", { namedCurve: "P-384" }],
};

const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

export class SigningKey {
  constructor(alg, kid) {
    Object.assign(this, { alg, kid }, generateKeyPairSync(...KINDS[alg]));
  }

  get jwk() {
    return {
      ...this.publicKey.export({ format: "jwk" }),
      kid: this.kid,
      alg: this.alg,
      use: "sig",
    };
  }

  /** An access token, valid for ten minutes. */
  token(claims, header = {}) {
    const { alg, kid } = this;
    const exp = Math.floor(Date.now() / 1000) + 600;
    const body = `${encode({ alg, kid, typ: "at+jwt", ...header })}.${encode({ exp, ...claims })}`;
    const pss = alg.startsWith("PS") && {
      padding: constants.RSA_PKCS1_PSS_PADDING,
      saltLength: 32,
    };
    const key = { key: this.privateKey, dsaEncoding: "ieee-p1363", ...pss };
    return `${body}.${sign(`sha${alg.slice(2)}`, Buffer.from(body), key).toString("base64url")}`;
  }
}

export const keySet = (...keys) => JSON.stringify({ keys: keys.map(({ jwk }) => jwk) }, null, 2);
