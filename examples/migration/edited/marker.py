class Marker:
    # Start of user code Marker
    def __repr__(self):
        return "marker"
    # End of user code
