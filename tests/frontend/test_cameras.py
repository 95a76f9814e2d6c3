import pytest

from frontend.cameras import propose_cameras


@pytest.mark.parametrize(
    "proposals",
    [
        {"export/cam1/x.mp4": "cam1", "export/cam2/x.mp4": "cam2", "export/y.mp4": ""},
        {"Gate/2024Y03M01D14H/30M00S.mp4": "Gate", "Étage 2/2024-03-01/14/x.dav": "Étage 2"},
        {"Ann's phone/DCIM/100APPLE/a.jpg": "Ann's phone", "Photos/a.jpg": "", "x.mp4": ""},
        {"Shop/ch01_1.dav": "", "Shop/ch02_1.dav": "", "Yard/ch3_1.dav": "Yard"},
    ],
)
def test_a_folder_is_proposed_as_the_camera(proposals):
    assert propose_cameras(list(proposals)) == list(proposals.values())
