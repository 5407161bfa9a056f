"""A throw-away certificate authority. Nothing trusts it but the test that made it."""

import ssl

import trustme


def issue(folder):
    """Writes ca.pem, and cert.pem with key.pem for localhost. Returns a client context that trusts them."""
    folder.mkdir(parents=True, exist_ok=True)
    authority = trustme.CA()
    leaf = authority.issue_cert("localhost", "127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    leaf.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    leaf.private_key_pem.write_to_path(folder / "key.pem")
    return ssl.create_default_context(cafile=folder / "ca.pem")
