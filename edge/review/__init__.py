"""A survey as its surveyor has checked it, and the page on which that is done."""
