"""How the browser is started for the scripts that Handiwork is compared with."""

PLAIN_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",  # as Handiwork does
]
