"""The detector of Viehauser's thesis on sockets and switches (2018), chapter 3."""
