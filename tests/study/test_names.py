"""Whole headers, and the names of controls."""

import re
from itertools import product
from string import ascii_uppercase, digits

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from circaflow import InputError
from circaflow.study.controls import control_first
from circaflow.study.names import split_names
from circaflow.study.times import parse_times

HOURS = range(0, 24, 4)


def header(scheme, groups=("WT", "KO"), hours=HOURS):
    """The names of a design, with each sample's true hour and group."""
    cells = list(product(groups, hours, (1, 2, 3)))
    names = [
        scheme.format(
            g=group,
            t=hour,
            r=replicate,
            a="ABC"[replicate - 1],
            n=number + 1,
            cage=chr(65 + hour // 4 * 3 + replicate - 1),
            minutes=60 * hour,
            day=hour // 24 + 1,
            clock=f"{(hour - 1) % 12 + 1}{'am' if hour % 24 < 12 else 'pm'}",
            zt=hour % 24,
        )
        for number, (group, hour, replicate) in enumerate(cells)
    ]
    return names, [cell[1] for cell in cells], [cell[0] for cell in cells]


def assert_read(names, hours, groups):
    table = split_names(names)
    assert list(parse_times(table["time"].reset_index(drop=True))) == hours
    assert list(table["condition"]) == groups


@pytest.mark.parametrize(
    "scheme",
    [
        "{g}_ZT{t}_rep{r}",
        "{g}{r}_ZT{t}",
        "{g}{n}_ZT{t}",
        "{g}{r}_ZT{t}_S{n}_L001",
        "{g}_{r}_CT{t:02}",
        "{g}ZT{t}{a}",
        "ZT{t}_{g}_{n}_{a}",
        "ZT{t}_{n}_{cage}_{g}",
        "{g}_CT{t:02}_s{n}",
        "{g}.ZT{t}.{r}",
        "{g}.ZT{t}.{n}",
        "{g}-ZT-{t}-{r}",
        "{g}_LD{t:02}_{r}",
        "DD{t}_{g}_R{r}",
        "{g}_{t}h_{r}",
        "{g}.{r}.{t}h",
        "{g}{t}hr{r}",
        "{g}_{minutes}min_{a}",
        "{g} {t}th hour {r}",
        "{g}_D{day}_{clock}_{r}",
        "{g} {t:02}:00 #{r}",
        "{g}_{t}_{r}",
        "{g}.{t}.{r}",
        "{g}_{r}_{t}",
        "{g}{t}_{r}",
        "{g}_T{t}_Rep{r}",
        "{g}_ZT{t}",
        "{g}, ZT {t}, biological replicate {r}",
        "{g} (mouse {n}), circadian time {t}",
        "GSM10{n}_{g}_ZT{t}.CEL.gz",
        "out/bam/{g}_ZT{t}_{r}Aligned.sortedByCoord.out.bam",
        "{g}_ZT{t}...{n}",
        "{g}_ZT{t}_{r}_{a}",
        "{g}_ZT{t}_{a}_S{n}_R1_001",
        "{g}_ZT{t}_bio{r}_set{a}",
        "{g}_{t:03}_{r}",
        "{g}{a}_ZT{t}",
        "{g}{r}{r}_ZT{t}",
        "{g}_ZT{t} ({r} of 3)",
        "{g}_R{r}_ZT{t}",
        "{g}_ZT{t}_{r}_batch{cage}",
        "/data/star/{g}_ZT{t}_{r}/Aligned.sortedByCoord.out.bam",
        "salmon/{g}_CT{t}_{a}/quant.sf",
        "sorted/{g}/ZT{t}_{n}.markdup.sorted.bam",
        "{g}/ZT{t}/S{n}/quant.sf",
        "star/{g}_ZT{t}_{r}/{g}_ZT{t}_{r}.bam",
        "D:\\runs\\{g}_ZT{t}_{r}.raw",
    ],
)
def test_one_design_in_many_schemes(scheme):
    assert_read(*header(scheme))


@pytest.mark.parametrize(
    "groups",
    [
        ("wild-type", "knockout"),
        ("Per1", "Per2"),
        ("WT", "Bmal1"),
        ("Cry1KO", "Cry2KO", "WT"),
        ("Bmal1+/+", "Bmal1-/-"),
        ("Bmal1 fl/fl", "Bmal1 fl/fl Cre"),
        ("F", "M"),
        ("A", "B"),
        ("dose_10", "dose_50"),
        ("25C", "18C"),
        ("liver", "liver_KO"),
        ("CT1", "CT2"),
        ("2h", "4h"),
        ("D7", "D14"),
        ("Cry1/2_WT", "Cry1/2_KO"),
        ("N2", "lin42"),
        ("B6", "D2"),
        ("WTC", "WTE", "KOC", "KOE"),
        ("WT", "Id2"),
        ("Rat_M", "Rat_F"),
        ("Mouse_3mo", "Mouse_24mo"),
        ("Sed_M", "Run_M"),
        ("mouse_P7", "mouse_P21"),
        ("G1", "G2"),
        ("T2D", "lean"),
        ("dietA", "dietB"),
        ("Col-0", "elf3-1"),
        ("shCtrl", "shBmal1_1", "shBmal1_2"),
    ],
)
@pytest.mark.parametrize("scheme", ["{g}_ZT{t}_{r}", "ZT{t}, {g}, rep {r}"])
def test_groups_keep_their_names(scheme, groups):
    assert_read(*header(scheme, groups))


@pytest.mark.parametrize(
    "scheme",
    [
        "{g}_D{day}_{clock}_{r}",
        "day{day}_{g}_ZT{zt}_{r}",
        "{g}_cycle{day}_CT{zt}_{r}",
        "{g}_{day}d{zt}h_{r}",
        "{g}_{day}dpf_CT{zt}_{r}",
    ],
)
def test_days(scheme):
    assert_read(*header(scheme, hours=range(0, 48, 4)))


@pytest.mark.parametrize(
    ("names", "hours"),
    [
        ("0 2 4 6 8 10 12", range(0, 14, 2)),
        ("X0 X0.1 X6 X6.1 X12 X12.1 X18 X18.1", np.repeat([0, 6, 12, 18], 2)),
        ("ZT0.1 ZT0.2 ZT6.2 ZT6.5 ZT12.4 ZT12.7 ZT18.5 ZT18.9", np.repeat([0, 6, 12, 18], 2)),
        ("ZT0.5 ZT6.5 ZT12.5 ZT18.5", [0.5, 6.5, 12.5, 18.5]),
        ("ZT0.1 ZT0.2 ZT3.7 ZT9.4 ZT17.9", [0.1, 0.2, 3.7, 9.4, 17.9]),
        ("CT18.1 CT18.2 CT19.1 CT19.2", [18, 18, 19, 19]),
        ("ZT0_I ZT0_II ZT8_I ZT8_II", [0, 0, 8, 8]),
        ("ZT-2 ZT2 ZT6", [-2, 2, 6]),
        ("12.30am_1 6.30am_1 12.30pm_1 6.30pm_1", [0.5, 6.5, 12.5, 18.5]),
        ("D1_24h D2_24h D1_36h D2_36h D1_48h D2_48h", [24, 24, 36, 36, 48, 48]),
        ("ZT0_1 ZT0_2 ZT8.rep1 ZT8.rep2 ZT16-1 ZT16-2", [0, 0, 8, 8, 16, 16]),
        ("ZT0 ZT0b ZT8 ZT8b ZT16 ZT16b", [0, 0, 8, 8, 16, 16]),
        ("CT0 CT12 day2_CT0 day2_CT12", [0, 12, 24, 36]),
        ("LD00 LD12 DD24 DD36", [0, 12, 24, 36]),
        ("ZT0 ZT4p5 ZT9 ZT13p5", [0, 4.5, 9, 13.5]),
        ("zt0_1 zt0_2 zt4_5_1 zt4_5_2 zt9_1 zt9_2", [0, 0, 4.5, 4.5, 9, 9]),
        ("ZT0_4 ZT0_5 ZT8_4 ZT8_5 ZT16_4 ZT16_5", [0, 0, 8, 8, 16, 16]),
        (" ".join(f"CT{hour}" for hour in range(18, 66)), range(18, 66)),
        (" ".join(f"ZT{hour}" for hour in range(24)), range(24)),
        (" ".join(f"CT{hour}_{r}" for r in "AB" for hour in range(1, 25)), [*range(1, 25)] * 2),
        *(
            (
                " ".join(scheme.format(*divmod(m, 60)) for m in range(0, 900, 90)),
                np.arange(10) * 1.5,
            )
            for scheme in ("ZT{}.{:02}", "ZT{}_{:02}_A", "{}h{}m", "{}h_{}min_1")
        ),
    ],
)
def test_headers_with_one_group(names, hours):
    assert_read(names.split(), list(hours), [""] * len(hours))


@pytest.mark.parametrize("scheme", ["ZT{t}_{g}{r}", "{g}{n}_ZT{t}"])
def test_numbered_males_and_females(scheme):
    assert_read(*header(scheme, "MF"))


def test_hours_after_a_word_that_may_number_animals():
    assert_read(*header("fly_{t}_{r}", ["fly"]))


def test_hours_before_and_after_a_marker():
    assert_read(*header("DLMO{t:+}_{r}", ["DLMO"], range(-8, 16, 4)))


def test_a_digit_in_one_groups_name_hides_no_replicates():
    names, hours, groups = header("WT{r}_{g}_ZT{t}", ("siBmal1", "mock"))
    assert_read(names, hours, [f"WT_{group}" for group in groups])


def test_a_short_course_beside_numbered_groups():
    names, _, groups = header("{g}_{t}min_{r}", ("18C", "25C", "37C"), range(0, 90, 15))
    assert_read(names, [int(name.split("_")[1][:-3]) / 60 for name in names], groups)


def test_a_duration_in_one_groups_name_is_not_the_time():
    assert_read(*header("{g}_{t}h_{r}", ("4h_fast", "fed")))


def test_two_lighting_regimes_at_the_same_hours_are_groups():
    assert_read(*header("{g}{t:02}_{r}", ("LD", "DD")))


@pytest.mark.parametrize(
    "names",
    [
        header("{g}_T{t}_{r}", hours=range(1, 7))[0],
        header("{g}_{t}_{r}", hours=[0, 1, 5, 12, 30])[0],
        header("P{t}_{r}", ["P"])[0],
        [str(number) for number in range(1, 25)],
        header("{g}_{t}_{r}", hours=range(1, 7))[0],
        [f"CT{number}" for number in range(1, 25)],
        [f"CT{number}" for number in (136, 241, 471, 481, 529, 560)],
        [f"WT_{number:03}" for number in range(42, 90, 6)],
        [f"{'WT' if number < 28 else 'KO'}_{number}" for number in range(4, 52, 4)],
        header("{g}_{t:02}{r}")[0],
        header("{g}{t}", hours=range(24))[0],
        ["ZT0.1", "ZT6.2", "ZT12.3", "ZT18.4"],
        [f"WT_{hour}-{hour + 4}h" for hour in HOURS],
        [f"WT_{number}" for number in range(1, 25)],
        [f"liver{number}" for number in range(18, 66)],
        [f"liver_{number}" for number in range(49)],
        [f"Sample_{number}" for number in range(0, 48, 4)],
        header("{g}{t}_{r}", hours=[2, 14])[0],
        [f"{number}H" for number in range(1, 31)],
        [f"brain{number}_PMI{number**1.5 % 24:.1f}h" for number in range(30)],
        header("{g}{t}{a}", hours=range(1, 7))[0],
    ],
)
def test_a_guess_is_kept_apart(names):
    table = split_names(names)
    assert table["time_point"].all() and not table["time"].any()


@pytest.mark.parametrize(
    "scheme",
    [
        "s{n:02}",
        "donor{n}",
        "GSM8405{n:02}",
        "D{n}",
        "S{n:02}_HC",
        "{g}_{n}",
        "{g}_24h_{n}",
        "Oct4_{n}",
        "10{n:02}",
    ],
)
def test_names_with_no_time(scheme):
    assert not split_names(header(scheme)[0]).any(axis=None)


@given(
    st.sampled_from(["GTEX-1????-??26-SM-?????", "TCGA-??-????-01A-?1R", "????.????", "??????"]),
    st.integers(24, 100),
    st.integers(0, 2**32),
)
def test_a_cohorts_codes_hold_no_time(scheme, samples, seed):
    rng, signs = np.random.default_rng(seed), list(ascii_uppercase + digits)
    names = [re.sub(r"\?", lambda _: rng.choice(signs), scheme) for _ in range(samples)]
    assert not split_names([*names, "GTEX-ZT9W-0726"]).any(axis=None)


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        (["LD04", "LL12", "DD36", "24th hour", "18min", "hour 2"], [4, 12, 36, 24, 0.3, 2]),
        (["D1_8am", "D2_8pm"], [8, 44]),
        (["Midnight", "6 am", "noon", "8.30pm"], [0, 6, 12, 20.5]),
        (["0000", "0830", "1600"], [0, 8.5, 16]),
        (["2024-03-05T20:00:00Z", "2024-03-06T04:00:00Z"], [20, 28]),
        (["CT20", "day 2 CT0", "CT4 (day 2)"], [20, 24, 28]),
        (["day 1 CT4", "day 2 CT28"], [4, 28]),
        (["20:00:00", "1900-01-01 04:00:00"], [20, 28]),
        (["0 days 20:00:00", "1 day, 4:00:00"], [20, 28]),
    ],
)
def test_cells(cells, hours):
    assert list(parse_times(pd.Series(cells))) == hours


@pytest.mark.parametrize("other", ["day 1 CT4", "day 3 CT4", "2024-03-01 04:00"])
def test_a_time_with_no_day_beside_days_that_leave_it_open(other):
    with pytest.raises(InputError, match="Give every time its day"):
        parse_times(pd.Series(["0", other]))


@pytest.mark.parametrize(
    "levels",
    [
        "NC HFD",
        "young aged",
        "WT KO",
        "siControl siBmal1",
        "shctrl shbmal1",
        "Bmal1WT Bmal1KO",
        "veh dex",
        "LD DD",
        "healthy CD",
        "non-diabetic diabetic",
        "healthy non-healthy",
        "WT_chow KO_chow WT_HFD KO_HFD",
        "fl/fl cKO",
        "6 18",
        "ALS ALZ",
        "B CD4",
    ],
)
def test_the_control_comes_first(levels):
    assert control_first(levels.split()[::-1])[0] == levels.split()[0]


@pytest.mark.parametrize("pair", ["Cre- Cre+", "LWT LKO", "CT AD", "EtOH Dex", "shLuc shBmal1"])
def test_a_control_that_sorts_last(pair):
    assert control_first(pair.split()) == pair.split()
