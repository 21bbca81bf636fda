// Talks to the API, and puts each failure into plain words. The token is kept here alone, and is gone with the page.

const TIMEOUT_MILLIS = 10000;

let token = null;

export const hasToken = () => token !== null;

export function useToken(value) {
  token = value;
}

/**
 * Gets, or posts if there are fields. An error has `status` and `wantsToken` if the API itself answered, and is
 * `uncertain` if nothing says whether the request took effect.
 */
export async function api(path, fields) {
  const response = await send(path, fields);
  if (response.type === 'opaqueredirect') throw new Error('You are no longer signed in. Reload the page to sign in.');
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  if (response.ok) throw uncertain("The server's answer could not be read.");
  const { status } = response;
  if (typeof body?.detail === 'string') {
    const wantsToken = response.headers.get('WWW-Authenticate')?.includes('headgate-admin');
    throw Object.assign(new Error(sentence(body.detail)), { status, wantsToken });
  }
  if (status === 401 || status === 403) {
    throw new Error(`The application turned the request away (${status}). Reload the page to sign in again.`);
  }
  throw status >= 500 ? uncertain(`The server is not available (${status}).`) : new Error(`The server answered ${status}.`);
}

async function send(path, fields) {
  try {
    // A page that was opened with a password in its address could not fetch a relative one.
    return await fetch(new URL(`api/${path}`, location.origin + location.pathname), {
      method: fields ? 'POST' : 'GET',
      headers: { 'X-Headgate-Admin': '1', ...(token && { 'X-Headgate-Token': token }) },
      body: fields && new URLSearchParams(fields),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MILLIS),
    });
  } catch (error) {
    throw uncertain(error.name === 'TimeoutError' ? 'The server did not answer in time.' : 'The server cannot be reached.');
  }
}

const uncertain = message => Object.assign(new Error(message), { uncertain: true });

/** The first word may be the name of a policy or a limit, which must keep its case. */
const sentence = text =>
  text.replace(/^(the|an?|no|cannot|unknown) /, word => word[0].toUpperCase() + word.slice(1)).replace(/[^.?]$/, '$&.');
